// The RTL's loads and stores, from commands written by hand.
#include <cstring>

#include "lite/backends/intel_fpga/sim/memory.h"
#include "tests/kernels/intel_fpga/nets.h"

namespace skiff::intel_fpga {
namespace {

struct Move {
  uint32_t opcode;
  uint32_t far;  // In words.
  uint32_t words;
  uint32_t runs = 1;
  uint32_t step = 0;
};

// A store waits for the first load, and a later load for the stores before it.
Counters RunMoves(Device& device, const std::vector<Move>& moves) {
  const DeviceBuffer list = device.Allocate(moves.size() * kCommandBytes);
  std::byte* command = list.data();
  uint32_t stores = 0;
  for (const Move& move : moves) {
    const auto set = [&](uint32_t field, uint32_t value, size_t bytes) {
      std::memcpy(command + field, &value, bytes);
    };
    set(kOpcode, move.opcode, 1);
    set(kWaitLoads, move.opcode == kOpStore ? 1 : 0, 3);
    set(kWaitStores, move.opcode == kOpStore ? stores++ : stores, 3);
    set(kFarAddress, move.far, 4);
    set(kFarStep, move.step, 4);
    set(kLastWord, move.words - 1, 2);
    set(kLastRun, move.runs - 1, 2);
    command += kCommandBytes;
  }
  list.ToDevice();
  return device.Submit(list.address(), moves.size() * kCommandBytes).Wait();
}

TEST(Dma, CopiesAtTheRatesOfTheMemoryModel) {
  constexpr uint32_t kWords = 3000;
  const std::shared_ptr device = OpenSimulator();
  const DeviceBuffer from = device->Allocate(uint64_t{kWords} * kWord);
  const DeviceBuffer to = device->Allocate(from.size());
  for (size_t i = 0; i < from.size(); ++i) from.data()[i] = static_cast<std::byte>(i % 251);
  from.ToDevice();
  const Move load = {kOpLoadFeatures, from.address() / kWord, kWords};
  const double reading = RunMoves(*device, {load})[kCounterBusy];
  const Counters both =
      RunMoves(*device, {load, {kOpStore, to.address() / kWord, kWords}, {kOpLoadFeatures, 0, 1}});
  to.FromDevice();
  EXPECT_EQ(std::memcmp(from.data(), to.data(), from.size()), 0);
  EXPECT_EQ(both[kCounterWrite], kWords);
  const auto bytes = static_cast<double>(from.size());
  EXPECT_THAT(bytes / reading, testing::AllOf(testing::Gt(7.7), testing::Le(8)));
  EXPECT_THAT(bytes / (both[kCounterBusy] - reading),
              testing::AllOf(testing::Gt(2.3), testing::Le(2.4)));
}

TEST(Dma, CannotLeaveTheWindow) {
  const std::shared_ptr device = OpenSimulator(1);
  const auto end = static_cast<uint32_t>(device->memory_bytes() / kWord);
  const Move load = {kOpLoadFeatures, 0, 1};
  for (const uint32_t opcode : {kOpLoadFeatures, kOpLoadWeights, kOpStore}) {
    EXPECT_NO_THROW(RunMoves(*device, {load, {opcode, end - 20, 20}}));
    for (const Move& move :
         {Move{opcode, end - 20, 21}, Move{opcode, 1U << 28, 1}, Move{opcode, UINT32_MAX, 2},
          Move{opcode, end - 1, 1, 2, UINT32_MAX}}) {
      EXPECT_ERROR(RunMoves(*device, {load, move}), "outside");
    }
  }
}

// All tests on the simulator rest on this to show that the RTL keeps Avalon's rules.
TEST(Avalon, TheMemoryStopsForAMasterThatBreaksARule) {
  using Requests = Memory::Requests;
  const auto stops = [](const Requests& first, const Requests& second) {
    Memory memory({}, 0, 0);  // It starts by making both masters wait.
    memory.Clock(first);
    memory.Clock(second);
    return memory.hung();
  };
  const Requests read = {.read = true, .read_words = 16};
  const Requests write = {.write = true, .write_words = 8};
  EXPECT_FALSE(stops(read, read));
  EXPECT_FALSE(stops(write, write));
  EXPECT_TRUE(stops(read, {}));
  EXPECT_TRUE(stops(read, {.read = true, .read_address = 16, .read_words = 16}));
  EXPECT_TRUE(stops(write, {.write = true, .write_words = 8, .written = {1}}));
  EXPECT_TRUE(stops({}, {.read = true, .read_words = 17}));
  EXPECT_TRUE(stops({}, {.write = true, .write_words = 0}));
  EXPECT_TRUE(stops({}, {.write = true, .write_address = 4, .write_words = 1}));
}

}  // namespace
}  // namespace skiff::intel_fpga
