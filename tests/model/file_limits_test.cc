// Files that opt would never write: they pass a limit, or ask for far more than their size.
#include "lite/model/file_header.h"
#include "lite/model/limits.h"
#include "lite/model/model_file.h"
#include "lite/optimizer/writer.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

using flatbuffers::Offset;

class CraftedFile : public testing::Test {
 protected:
  template <class T>
  auto Repeated(T item, size_t count = 1) {
    return record.CreateVector(std::vector<T>(count, item));
  }

  Offset<NodeRecord> NodeOf(Op op, Offset<void> attributes, Offset<GraphRecord> subgraph = {},
                            size_t subgraphs = 0) {
    return CreateNodeRecord(record, {}, op, attributes, Repeated(0, 0), Repeated(0, 0),
                            Repeated(subgraph, subgraphs));
  }

  Offset<GraphRecord> GraphOf(Offset<NodeRecord> node, size_t nodes, Offset<ValueRecord> value = {},
                              size_t values = 0) {
    return CreateGraphRecord(record, Repeated(value, values), Repeated(node, nodes), Repeated(0, 0),
                             Repeated(0, 0));
  }

  Offset<GraphRecord> Constant(int64_t extent, int64_t offset) {
    const auto shape = Repeated(extent);
    return GraphOf({}, 0, CreateValueRecord(record, {}, DType::kF32, shape, Layout::kPlain, offset),
                   1);
  }

  Offset<GraphRecord> Nested(int depth, size_t copies) {
    if (depth == 0) return GraphOf({}, 0);
    const Offset<GraphRecord> inner = Nested(depth - 1, copies);
    return GraphOf(NodeOf(Op::kIf, CreateIf(record).Union(), inner, copies), 1);
  }

  // The file has kAlignment bytes of weights.
  Model Parse(Offset<GraphRecord> graph, uint64_t overstatement = 0) {
    record.Finish(CreateModelRecord(record, graph, Repeated(Offset<InputRecord>(), 0),
                                    Repeated(Offset<OutputRecord>(), 0), record.CreateString("cpu"),
                                    false, Repeated(Offset<KeptRecord>(), 0)));
    Buffer file(WeightsOffset(record.GetSize()) + kAlignment);
    const size_t size = file.size();
    std::fill_n(file.as<uint8_t>(), size, 0);
    std::copy_n(record.GetBufferPointer(), record.GetSize(),
                file.as<uint8_t>() + sizeof(FileHeader));
    SealFile({file.data(), size}, record.GetSize() + overstatement);
    record.Clear();
    return ParseOptimizedModel(std::move(file).Share(), size);
  }

  flatbuffers::FlatBufferBuilder record;
};

TEST_F(CraftedFile, MayNestUpToTheLimit) {
  EXPECT_EQ(Parse(Nested(kMostNesting, 1)).graph.nodes.size(), 1U);
  EXPECT_ERROR(Parse(Nested(kMostNesting + 1, 1)), "subgraphs nest more than 16 deep");
  EXPECT_ERROR(Parse(Nested(1000, 1)), "malformed");
}

TEST_F(CraftedFile, IsRefusedPastTheLimitOfNodes) {
  Repeated(int64_t{0}, 2 * kMostNodes);  // As much room as separate nodes would need at least.
  const auto node = NodeOf(Op::kSelect, CreateSelect(record).Union());
  EXPECT_ERROR(Parse(GraphOf(node, kMostNodes + 1)), "past the limit of 1000000 nodes");
}

TEST_F(CraftedFile, CannotMultiplyItsSubgraphs) {
  EXPECT_ERROR(Parse(Nested(kMostNesting, 8)), "malformed");
}

TEST_F(CraftedFile, CannotMultiplyItsLists) {
  constexpr size_t kLength = 1 << 16;
  constexpr size_t kUses = 1000;
  const auto name = record.CreateString(std::string(kLength, 'x'));
  const auto value = CreateValueRecord(record, name, DType::kF32, Repeated(int64_t{1}));
  EXPECT_ERROR(Parse(GraphOf({}, 0, value, kUses)), "repeats its lists");

  const auto transpose = CreateTranspose(record, Repeated(0, kLength));
  EXPECT_ERROR(Parse(GraphOf(NodeOf(Op::kTranspose, transpose.Union()), kUses)),
               "repeats its lists");

  const auto attribute = CreateCustomAttribute(record, {}, Repeated(int64_t{0}, kLength));
  const auto custom = CreateCustom(record, {}, Repeated(attribute, kUses));
  EXPECT_ERROR(Parse(GraphOf(NodeOf(Op::kCustom, custom.Union()), 1)), "repeats its lists");
}

TEST_F(CraftedFile, IsRefusedIfAListIsMisaligned) {
  // One int64 that is half a word off, along with its length.
  Repeated(int64_t{0});
  record.PushElement(int32_t{0});
  record.PushElement(int32_t{7});
  const Offset<flatbuffers::Vector<int64_t>> ints(record.PushElement(int32_t{1}));
  const auto custom = CreateCustom(record, {}, Repeated(CreateCustomAttribute(record, {}, ints)));
  EXPECT_ERROR(Parse(GraphOf(NodeOf(Op::kCustom, custom.Union()), 1)), "misaligned");
}

// Each of these would fit if it were cut to 32 bits.
TEST_F(CraftedFile, IsRefusedIfItsSizesOverflow32Bits) {
  constexpr int64_t kWrap = int64_t{1} << 32;
  EXPECT_TRUE(Parse(Constant(1, 0)).graph.values.at(0).constant());
  EXPECT_ERROR(Parse(Constant(kWrap + 1, 0)), "past the limit");
  EXPECT_ERROR(Parse(Constant(kWrap / 4 + 1, 0)), "lie outside it");
  EXPECT_ERROR(Parse(Constant(1, kWrap)), "lie outside it");
  EXPECT_ERROR(Parse(Constant(1, 0), kWrap), "ends after the file does");
}

TEST(ModelFile, TakesNamesHoweverLongAndOftenUsed) {
  for (const size_t length : {kLongestSharedName, kLongestSharedName + 1, size_t{1} << 12}) {
    const Model model = {.graph = {.values = std::vector(500, Value{std::string(length, 'x')})}};
    Buffer file = SerializeModel(model);
    const size_t size = file.size();
    EXPECT_EQ(ParseOptimizedModel(std::move(file).Share(), size).graph.values.back().name.size(),
              length);
  }
}

}  // namespace
}  // namespace skiff
