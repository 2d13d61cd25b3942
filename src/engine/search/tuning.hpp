#pragma once

#include <array>
#include <cstddef>

#include "search/dice.hpp"

// Every value that tunes the search. None decides a verdict: a poor one only makes some difference take longer to find.
// A share is a chance from 0 to 1. A weight counts against the others of its choice.
namespace ordeal::tuning {

namespace story {
// A story with overlaps and sweeps leaves little room for anything else.
constexpr double share_with_junctions = 0.35;
// Of the others: those that focus, repeat, tour and wander. One that finds nothing to do for its purpose wanders too.
inline constexpr std::array weights_of_purposes{3.6, 1.8, 2.6, 2.0};
constexpr double share_of_long_wanders = 0.02;
constexpr size_t times_as_long = 8;
// No story is more times as long as the plan says, and none of the first few is longer at all.
constexpr size_t most_times_as_long = 16;
constexpr size_t first_of_usual_length = 10;
constexpr size_t first_of_usual_length_if_counted = 200;
// They end every story, so that recovery is measured.
constexpr size_t clean_operations = 2;
// A `late` operation leaves a few events, which show what it has done.
constexpr size_t room_for_late_operations = 5;
constexpr double share_of_waits = 0.05;
// Doing a thing twice in a row tests idempotence.
constexpr double share_of_echoes = 0.03;
constexpr double share_of_echoes_without_limit = 0.3;  // in a story that makes any number of things
constexpr double share_from_seeds = 0.35;
constexpr double share_from_earlier_runs = 0.25;
constexpr double share_left_for_news = 0.25;  // of its length, after what it takes from other stories
}  // namespace story

namespace swarm {
// Of the operations. A large plan needs small subsets, or no two events of a story would have to do with each other.
inline constexpr std::array shares{Weighted{1, 5}, Weighted{0.8, 3}, Weighted{0.5, 0.7}};
constexpr double few_operations = 8;
constexpr size_t large_plan = 27;
constexpr double weight_of_few = 0.7;
constexpr double weight_of_few_in_large_plan = 7;
constexpr double share_with_fewer_faults = 0.6;
constexpr double share_of_faults_kept = 0.6;
}  // namespace swarm

namespace operations {
// Making more things of a kind than this gets unlikely. Few things, each with a long history, reach late states.
constexpr double no_limit = 1e9;
inline constexpr std::array collection_sizes{Weighted{1, 3}, Weighted{2, 4}, Weighted{4, 2}, Weighted{no_limit, 1}};
constexpr size_t candidates = 8;
constexpr size_t candidates_at_start = 3;
constexpr size_t candidates_for_a_write = 4;
constexpr size_t draws_for_each_candidate = 3;
// Refusals are behaviour too, so what will fail keeps a share.
constexpr double appeal_of_a_refusal = 0.07;
// What seldom gets to succeed lies deep, and its chance should not be missed.
constexpr double most_appeal_of_depth = 5;
constexpr double successes_taken_as_given = 5;
constexpr double appeal_of_novelty = 3;
constexpr double appeal_of_same_refusal_again = 0.25;
constexpr double appeal_of_troubled_link = 20;
// A thing that fits a `where` is rare. A few refusals, which other arguments caused, must not make the search pass it
// by.
constexpr double share_of_openings_taken = 0.4;
constexpr double seldom = 0.25;  // of the successes of the most successful operation
constexpr size_t things_looked_at = 16;
// An operation whose successes change the state less often than this only reads.
constexpr double share_of_chance_changes = 0.1;
// What keeps ending stories with old news is steered round, but never given up.
constexpr double least_promise = 0.04;
constexpr double cost_of_a_dead_end = 3;
}  // namespace operations

namespace follow_ups {
constexpr double share_of_next_pages = 0.7;
// A folder inside a folder looks the same where no probe shows the state.
constexpr double share_if_state_may_have_changed = 0.15;
// Of the times that a story makes one more thing of a kind.
constexpr double share_of_small_pages = 0.15;
constexpr double share_of_sizes = 0.8;
inline constexpr std::array page_sizes{Weighted{1, 3}, Weighted{2, 1}};
constexpr double share_of_other_choices = 0.7;
constexpr double seldom = 0.05;  // of the successes of the most successful operation
constexpr size_t candidates = 24;
// After that it is likelier to be the thing that old objects to.
constexpr size_t most_refused_choices = 3;
}  // namespace follow_ups

namespace focus {
constexpr double weight_of_a_read = 0.2;
constexpr double share_that_follow_the_way = 0.75;
// Operations beyond those of the way: each next one this often.
constexpr double share_with_one_more = 0.5;
constexpr size_t most_more = 4;
// Where no way is known, any of these may be what must come first.
constexpr size_t more_without_a_way = 2;
constexpr double weight_of_unrelated = 0.1;
constexpr double weight_on_things_of_things = 3;
// After so many refusals in a row the world is stuck, and gets one more operation.
constexpr size_t refusals_until_widened = 2;
inline constexpr std::array things_of_a_kind{Weighted{1, 4}, Weighted{2, 4}, Weighted{3, 2}};
// Where a way is known, each kind has as many things as on the way, or this often one more.
constexpr double share_with_one_more_thing = 0.5;
constexpr double appeal_of_a_thing_too_many = 0.02;
constexpr double appeal_of_a_missing_thing = 6;
// In a small world most of what can be drawn is sure to be refused.
constexpr size_t candidates = 20;
constexpr double appeal_of_same_refusal_again = 0.05;
constexpr double appeal_of_the_goal = 2;
// What has been done and then undone is done again.
constexpr double share_of_revisits = 0.15;
// Once the goal has been reached, another thing gets there too: two of a kind have an order, and can be mixed up.
constexpr double share_of_followers = 0.6;
inline constexpr std::array weights_of_least_most_and_any{6.0, 1.0, 3.0};
}  // namespace focus

namespace repeats {
// In events, for an operation's first turn, its second, and so on round. They pass pages of 20, 50, 100 and 250.
inline constexpr std::array<size_t, 4> budgets{30, 64, 130, 300};
constexpr size_t events_afterwards = 10;
// Once every operation has had its turns, so many of the stories that might repeat still do.
constexpr double least_share = 0.15;
constexpr double turns_until_half = 2;
inline constexpr std::array weights_of_least_most_and_any{1.0, 6.0, 3.0};
// So that a stock or a balance lasts.
constexpr double share_with_least_amounts = 0.6;
constexpr double share_that_read_every_time = 0.25;
constexpr double share_of_reads_otherwise = 0.05;
constexpr size_t most_reads = 4;
constexpr double share_of_plain_reads = 0.7;
constexpr size_t most_refusals_in_a_row = 4;
// When what it works on is used up, each thing that needs no other is kept this often, so that its count goes on.
constexpr double share_of_things_kept = 0.7;
constexpr size_t turns_for_each_without_restart = 3;
// Each next success comes before the restart this often.
constexpr double share_of_later_restarts = 0.4;
}  // namespace repeats

namespace faults {
// A third of the stories stay calm throughout: most differences need no fault, and faults are slow.
inline constexpr std::array rates{Weighted{0, 3}, Weighted{0.5, 2}, Weighted{1, 3}, Weighted{2, 2}};
// They would mostly cost a story that has another purpose its time.
constexpr double share_of_purposeful_stories = 0.15;
// A shorter story gets as many faults as one of this length, up to a point.
constexpr double usual_length = 40;
constexpr double most_times_as_dense = 4;
// A restart costs as much as hundreds of operations, so once there have been a few, most stories go without.
constexpr double restarts_until_half = 3;
constexpr double least_share_with_restarts = 0.16;
constexpr double least_share_with_only_restarts = 0.5;
// Once an operation has succeeded so often, a restart in a new spot is worth its cost in any story.
constexpr double successes_until_restarts_pay = 400;
constexpr double share_with_upgrade = 0.4;
constexpr double most_share_with_upgrade = 0.9;
constexpr double share_with_watched_disks = 0.7;
constexpr double share_of_writes_after_disk_fault = 0.7;
constexpr double worth_of_a_tried_spot = 0.1;
// A fault, its clear, and an operation after that.
constexpr size_t room_for_one = 3;

// These are multiplied by the story's rate.
constexpr double share_after_a_write = 0.06;
constexpr double share_before_a_call = 0.5;
constexpr double share_by_chance = 0.05;
constexpr double share_by_chance_without_aim = 0.1;

constexpr double share_of_untried_faults = 0.3;
constexpr double share_of_any_kind = 0.2;
constexpr double share_of_link_faults = 0.3;
constexpr double share_of_retries = 0.8;
constexpr double share_of_offline_damage = 0.4;
constexpr double share_of_waits_while_down = 0.1;
constexpr double share_of_operations_while_down = 0.12;
constexpr double share_cleared_unmet = 0.35;
// A fault of the side itself may leave its mark with no operation at all.
constexpr double share_cleared_at_once = 0.2;
// A restart between a failed call and its retry loses whatever was kept only in memory.
constexpr double share_of_restarts_after_failure = 0.5;

// What follows once an operation has met a fault.
constexpr double weight_of_clear = 3.5;
constexpr double weight_of_clear_after_restart = 30;
constexpr double weight_of_retry = 1.7;
constexpr double weight_of_second_fault = 2.5;
constexpr double weight_of_restart = 2;
constexpr double weight_of_other_operation = 0.8;
constexpr double weight_of_wait = 0.4;
}  // namespace faults

namespace junctions {
constexpr double share_of_prepared = 0.45;
// Of the operations that come by chance in such a story. The least is for when all has been tried.
constexpr double least_share_of_junctions = 0.03;
constexpr double most_share_of_junctions = 0.3;
// Most races in web services are of a request against a copy of itself.
constexpr double weight_of_a_copy = 3;
// So each write meets its copy early. It ends with one good try, or races between two operations would wait too long.
constexpr double weight_of_an_untried_copy = 8;
// Things in the other order are what deadlocks, whether or not the request would then succeed.
constexpr double weight_of_a_swap = 20;
// The story has paid for the twin, so it is put to use.
constexpr double weight_of_a_twin = 20;
inline constexpr std::array share_with_twin_by_things{0.0, 0.15, 0.6};
constexpr double weight_of_a_sweep = 5;
constexpr double weight_of_an_untried_fault = 20;
constexpr size_t other_operations_considered = 3;
constexpr double share_of_other_users = 0.15;
// What is refused still takes its locks, so it keeps a share.
constexpr double least_chance_to_matter = 0.15;
constexpr double share_of_retries = 0.6;
constexpr double share_of_later_reads = 0.3;
// Counted as tries that have been made already.
constexpr double handicap_of_a_plain_point = 2;
constexpr double handicap_of_a_fault_before_any_write = 1.5;
constexpr double handicap_of_a_rare_call = 0.7;
constexpr double most_handicap_of_an_absent_call = 6;
// A point that has been held with one partner is still new to the others.
constexpr double least_worth_of_a_tried_point = 0.7;
// The call never came, or both operations were refused.
constexpr double worth_of_a_poor_try = 0.35;
}  // namespace junctions

namespace mutations {
constexpr double share_of_stories = 0.6;
// Of the operations in such a story. The least is for one whose mutations have all been tried.
constexpr double most_share = 0.4;
constexpr double least_share = 0.03;
// What is done to a request as a whole mostly has the same end whatever the operation.
constexpr double tries_of_a_kind_until_half = 12;
}  // namespace mutations

namespace script {
constexpr double share_of_varied_scripts = 0.5;
constexpr double share_of_varied_values = 0.3;
constexpr double share_of_cut_stories = 0.3;
constexpr double share_of_new_values_in_recipes = 0.15;
}  // namespace script

namespace users {
// These are shares of the candidates. Those that old keeps refusing are then sent far less often.
constexpr double share_of_nobody = 0.06;
constexpr double share_of_strangers = 0.2;
}  // namespace users

namespace themes {
// Of those that do not tour. There are fewer of either once the weights of all themes have worn down, but never none.
constexpr double share_of_stories = 0.5;
constexpr double least_share = 0.1;
constexpr size_t of_a_story = 3;
// Of the values of a recipe that no theme is about, on a tour.
constexpr double share_of_new_values_on_tour = 0.4;
constexpr size_t lines_around = 3;
constexpr double weight_of_a_change = 30;
constexpr double weight_with_an_argument = 8;  // one of the line's words is in an argument's name
constexpr double weight_of_only_0_and_1 = 0.1;
// Of the values of an argument that a theme's line names, and of those of any other that its literals fit.
constexpr double share_of_named = 0.75;
constexpr double share_of_unnamed_numbers = 0.25;
constexpr double least_unnamed_number = 13;  // smaller ones come by chance
constexpr double share_of_unnamed_texts = 0.12;
constexpr double share_without_a_theme = 0.06;
// A limit itself, one more, one less, and well beyond.
inline constexpr std::array weights_of_neighbours{4.5, 2.0, 1.5, 2.0};
// Where the line does not say: a text as it is, at the start of a value, and at its end.
inline constexpr std::array weights_of_places{6.0, 2.0, 2.0};
constexpr double share_of_lengths_from_line = 0.9;
constexpr double share_of_exact_lengths = 0.5;
}  // namespace themes

namespace values {
constexpr size_t most_depth_beyond_least = 6;
constexpr size_t most_in_one_event = 150;
constexpr double share_of_examples = 0.3;
// Using a value again is what makes two events be about the same thing.
constexpr double share_of_reused_texts = 0.35;
constexpr double share_of_reused_among_many = 0.4;
constexpr size_t many_choices = 4;
constexpr double share_of_reused_otherwise = 0.1;
constexpr double share_of_earlier_ones = 0.6;
constexpr double share_of_respelled = 0.2;
constexpr double share_of_optional = 0.5;
constexpr double share_of_full_lists = 0.05;
constexpr double share_with_one_more_item = 0.62;
// A range of at most this is a count or a size. A story may keep all such at 1, or at their most.
constexpr long double narrow = 100;
constexpr double share_at_that_end = 0.85;

constexpr double share_of_sighted = 0.25;
constexpr double share_of_own_texts = 0.7;
constexpr double share_of_own_sightings = 0.35;
constexpr double share_of_earlier_replies = 0.7;
// The number itself, one more, one less, and half.
inline constexpr std::array weights_near_sighting{6.0, 1.5, 1.5, 0.5};
// What never varies in old's replies is likely to be a limit.
constexpr double power_of_variety = -1.5;
constexpr double weight_of_only_zero = 0.05;
constexpr double share_with_sighted_limit = 0.3;
constexpr double share_at_sighted_limit = 0.75;

// What `where` rules out keeps a share, since a refusal is behaviour too.
constexpr double share_of_ruled_out = 0.15;
constexpr double share_of_made_up_ids = 0.12;
constexpr double share_of_made_up_ids_at_first = 0.5;
constexpr double share_of_recent_things = 0.45;
constexpr double share_of_newest_things = 0.3;
}  // namespace values

namespace scalars {
constexpr double share_of_negative = 0.25;
// In a wide range the lowest few numbers are a corner; in a narrow one they are the usual case.
constexpr double weight_of_small = 2;
constexpr double weight_of_small_if_narrow = 5;
constexpr double share_of_one_more = 0.55;
constexpr double weight_of_bound = 1.2;
constexpr double share_of_lower_bound = 0.4;
constexpr double share_just_inside = 0.25;
// Chance alone never lands on a round number in a wide range, and those are where limits and rounding ties lie.
constexpr long double wide = 1000;
constexpr double weight_of_round = 3;
constexpr double weight_of_round_if_wide = 7;
constexpr double weight_of_power_of_two = 0.6;
constexpr double weight_of_any_size = 1.5;
constexpr double weight_of_any = 1.5;
constexpr double share_of_fractions = 0.6;
constexpr double share_of_plain_fractions = 0.6;

// Short, awkward, long, and any characters.
inline constexpr std::array weights_of_texts{5.0, 2.5, 1.2, 1.3};
constexpr double share_of_longest = 0.7;
constexpr double share_of_wide_filler = 0.15;

constexpr double share_of_calendar_edges = 0.3;
constexpr double share_of_near_days = 0.5;
constexpr double share_of_midnights = 0.3;
constexpr double share_of_other_zones = 0.15;
}  // namespace scalars

}  // namespace ordeal::tuning
