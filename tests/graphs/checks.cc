#include "tests/graphs/checks.h"

#include <cstdio>
#include <cstdlib>

#include "lite/kernels/host/host_backend.h"
#include "lite/model/model_file.h"
#include "lite/operators/quantised.h"
#include "lite/optimizer/optimizer.h"
#include "lite/optimizer/writer.h"
#include "lite/utils/text.h"

namespace skiff {
namespace {

constexpr const char* kSeedsVariable = "SKIFF_TEST_SEEDS";
constexpr int kMostFailures = 5;

std::string Describe(const Graph& graph, ValueId id) {
  if (id == kAbsent) return "none";
  const Value& value = graph.values[id];
  const bool listed = value.constant() && value.shape.rank() <= 1 && value.shape.elements() <= 8;
  if (listed && value.type == DType::kI64) return Str("{", Join(value.elements<int64_t>()), "}");
  return value.constant() ? Str(value.type, value.shape) : Str("%", id);
}

std::string Details(const Node& node) {
  const UnaryFn fn =
      node.is<UnaryAttrs>() ? node.attrs<UnaryAttrs>().fn : FusedActivation(node.attributes);
  std::string text;
  if (node.is<BinaryAttrs>()) text = Str(" ", EnumNameBinaryKind(node.attrs<BinaryAttrs>().kind));
  if (node.is<ReduceAttrs>()) text = Str(" ", EnumNameReduceKind(node.attrs<ReduceAttrs>().kind));
  if (node.is<PoolAttrs>()) text = Str(" ", EnumNamePoolKind(node.attrs<PoolAttrs>().kind));
  if (node.is<TransposeAttrs>()) text = Str(" ", Join(node.attrs<TransposeAttrs>().perm));
  if (IsIdentity(fn)) return text;
  return Str(text, " ", EnumNameUnaryKind(fn.kind()), "(", fn.alpha(), ", ", fn.beta(), ")");
}

std::string Describe(const Graph& graph, const std::string& indent = "") {
  const auto list = [&](const std::vector<ValueId>& ids, bool typed) {
    std::vector<std::string> words;
    for (const ValueId id : ids) {
      words.push_back(Describe(graph, id));
      if (typed) words.back() += Str(" ", graph.values[id].type, graph.values[id].shape);
    }
    return Join(words);
  };
  std::string text = Str(indent, "takes ", list(graph.inputs, true), "\n");
  for (const Node& node : graph.nodes) {
    text += Str(indent, list(node.outputs, true), " = ", node.op(), Details(node), " of ",
                list(node.inputs, false), "\n");
    for (const Graph& subgraph : node.subgraphs) text += Describe(subgraph, indent + "    ");
  }
  return Str(text, indent, "gives ", list(graph.outputs, false), "\n");
}

std::vector<Tensor> RunOnce(Session& session, const Feed& feed) {
  for (size_t i = 0; i < feed.size(); ++i) session.input(i).CopyFrom(feed[i]);
  session.Run();
  for (size_t i = 0; i < feed.size(); ++i) {
    Require(Mismatch(session.input(i), feed[i], 0).empty(), "input ", i, " was changed");
    // An output must not depend on the input's memory.
    std::fill_n(session.input(i).as<uint8_t>(), feed[i].bytes(), 0xff);
  }
  std::vector<Tensor> outputs(session.model().graph.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].CopyFrom(session.output(i));
  return outputs;
}

}  // namespace

bool UsesDefaultSeeds() { return std::getenv(kSeedsVariable) == nullptr; }

void ForEachGraph(unsigned count, const std::function<void(const RandomGraph&)>& check) {
  const std::string range = UsesDefaultSeeds() ? Str("0-", count - 1) : std::getenv(kSeedsVariable);
  const std::vector<std::string_view> ends = Split(range, "-");
  const uint64_t last = std::stoull(std::string(ends.back()));
  int failures = 0;
  for (uint64_t seed = std::stoull(range); seed <= last && failures < kMostFailures; ++seed) {
    // A crash leaves its seed on the terminal.
    if (!UsesDefaultSeeds()) std::fputs(Str("seed ", seed, "\r").c_str(), stderr);
    RandomGraph graph;
    try {
      graph = MakeRandomGraph(seed);
      check(graph);
    } catch (const Error& error) {
      ++failures;
      ADD_FAILURE() << Str(kSeedsVariable, "=", seed, ": ", error.what(), "\nThe random graph ",
                           Describe(graph.model.graph));
    }
  }
}

Model OptimizedThroughFile(const Model& model) {
  Buffer file = SerializeModel(Optimize(model));
  const size_t size = file.size();
  return ParseOptimizedModel(std::move(file).Share(), size);
}

Results RunOnHostKernels(const Model& model, std::span<const Feed> feeds) {
  const auto shared = std::make_shared<const Model>(model);
  Results results;
  for (const Feed& feed : feeds) {
    Session session(shared, {{{"host", MakeHostBackend()}}});
    try {
      results.push_back(RunOnce(session, feed));
    } catch (const Error&) {
      // The empty axis may have gone where a window slides or an index picks.
      if (feed[0].shape.elements() > 0) throw;
      results.emplace_back();
    }
  }
  return results;
}

Results RunAndCompare(const Model& model, const Setting& setting, std::span<const Feed> feeds,
                      const Results& expected, float tolerance) {
  const auto shared = std::make_shared<const Model>(model);
  const SessionOptions options = {{{"tested", setting.backend}, {"host", MakeHostBackend()}},
                                  setting.threads};
  std::unique_ptr<Session> session;
  Results results(feeds.size());
  for (size_t i = 0; i < feeds.size(); ++i) {
    if (expected[i].empty()) continue;
    try {
      if (!session || setting.fresh) session = std::make_unique<Session>(shared, options);
      results[i] = RunOnce(*session, feeds[i]);
      for (size_t output = 0; output < expected[i].size(); ++output) {
        const std::string mismatch = Mismatch(results[i][output], expected[i][output], tolerance);
        Require(mismatch.empty(), "output ", output, ": ", mismatch);
      }
    } catch (const Error& error) {
      Fail(setting.name, ", feed ", i, " of ", feeds[i][0], " and ", feeds[i][1], ": ",
           error.what(), "\nThe graph that ran ", Describe(model.graph));
    }
    if (setting.kernels == nullptr) continue;
    for (const NodeReport& node : session->Report()) {
      if (node.place == "tested")
        setting.kernels->insert(node.kernel.substr(node.kernel.find('/') + 1));
    }
  }
  return results;
}

}  // namespace skiff
