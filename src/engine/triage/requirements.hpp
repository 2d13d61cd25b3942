#pragma once

#include "triage/context.hpp"

// What a finding needs in order to show, which is what accepting it will be limited to.
//
// A minimal story has `kind=draft page=1`, and does not say that the one matters and the other does not. So each
// argument is given other values, and each operation is put before the last event. A variation counts against the
// finding if old takes it as it took the story, and new then agrees with old. One that old takes otherwise says
// nothing.
namespace ordeal {

// Whether the finding's story is one that this can be found out for, and for which it matters.
bool wants_requirements(const Story& story);

// A story that wants them is saved with `"requires": null`, so that a later run can make up for one that had no time.
bool awaits_requirements(const Story& story);

// Writes them into the story's mismatch. It is left as it is if time runs out, or if it shows only now and then.
void add_requirements(Context& context, Story& story);

}  // namespace ordeal
