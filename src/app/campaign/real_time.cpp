#include "campaign/real_time.hpp"

namespace ordeal {
namespace {

constexpr Duration longest_real_time_story = std::chrono::seconds(3);
constexpr size_t most_real_time_tries = 3;

}  // namespace

void confirm_in_real_time(Session& session, const Inquiry& inquiry, Judgement& judgement) {
  const Trace& seen = judgement.trace;
  if (judgement.kind != Judgement::Kind::reproduced || inquiry.quick || inquiry.interface || judgement.is_flaky() ||
      seen.skipped == Duration()) {
    return;
  }
  if (seen.recording.ended - seen.recording.began + seen.skipped > longest_real_time_story) {
    judgement.notes.emplace_back("seen in virtual time only: in real time its story takes too long to try");
    return;
  }
  PlayOptions options = session.options();
  options.only = inquiry.only;
  options.with_interface = false;
  options.real_time = true;
  Run& run = session.run;
  for (size_t tries = 0; tries < most_real_time_tries; ++tries) {
    if (tries > 0) run.wait_until_alone();
    const Trace trace =
        run.collect_one(session.start(inquiry.story, options, true), [&] { return run.is_interrupted(run.patience); });
    if (trace.cut_short) return;
    if (trace.mismatches.empty() || !trace.mismatches.front().same_place(judgement.mismatch)) continue;
    judgement.notes.emplace_back("reproduced in real time too");
    return;
  }
  judgement.kind = Judgement::Kind::absent;
  judgement.reproduced = 0;
  judgement.notes.emplace_back("it shows in virtual time, and not in real time");
  run.doubt("a mismatch at " + judgement.mismatch.general_path +
            " shows in virtual time and not in real time; try without `virtual_time`");
}

}  // namespace ordeal
