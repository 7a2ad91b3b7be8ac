// Lets an interpreter handle its signals while a loop runs.
#pragma once

namespace skiff {

// The running thread calls it before each iteration of any loop. What it throws ends the run.
using LoopHook = void (*)();

void SetLoopHook(LoopHook hook);
void CallLoopHook();

}  // namespace skiff
