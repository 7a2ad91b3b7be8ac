// Changes a model's attributes, values and wiring. Most changes to a file's bytes only break its
// FlatBuffer, and the rest seldom change two things that must agree.
#pragma once

#include "lite/model/graph.h"

namespace skiff::fuzz {

// The result may break any rule, but mostly declares the types and shapes that its nodes give.
// Both take models that the reader has accepted, and may end in an Error.
void Mutate(Model& model, unsigned seed);

// Has the nodes of `more` go on from an output of `model`.
void Splice(Model& model, const Model& more);

}  // namespace skiff::fuzz
