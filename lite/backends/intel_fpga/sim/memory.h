// The board's SDRAM as the accelerator's two Avalon-MM masters see it, a clock cycle at a time.
//
// At 150 MHz it reads 1.2 GB/s after 200 ns and writes 0.36 GB/s, both at once if asked to.
// It allows itself what Avalon allows a slave, and answers no more once a master breaks a rule.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <random>
#include <span>

#include "lite/backends/intel_fpga/interface.h"

namespace skiff::intel_fpga {

class Memory {
 public:
  using Word = std::array<uint8_t, kWordBytes>;

  // What the masters drive during a cycle.
  struct Requests {
    bool read;
    uint32_t read_address;
    uint32_t read_words;
    bool write;
    uint32_t write_address;
    uint32_t write_words;
    Word written;
  };

  // What they see during a cycle.
  struct Answers {
    bool read_waits = true;
    bool write_waits = true;
    bool valid = false;
    bool error = false;
    Word word = {};
  };

  // A seed other than 0 adds stalls.
  Memory(std::span<uint8_t> bytes, uint32_t bus_address, uint32_t stall_seed);

  const Answers& answers() const { return answers_; }

  // Ends the cycle.
  void Clock(const Requests& requests);

  void set_hung(bool hung) { hung_ = hung; }
  bool hung() const { return hung_ || offended_; }
  void set_next_read_fails(bool fails) { next_read_fails_ = fails; }

 private:
  struct Burst {
    uint32_t address;
    uint32_t words;
    uint64_t due = 0;
  };

  struct Posted {
    uint32_t address;
    Word word;
    uint64_t due;
  };

  bool KeepsTheRules(const Requests& requests) const;
  // Null outside the memory.
  uint8_t* At(uint32_t address) const;
  // Whether a channel is stalled, given the cycle at which its last stall ends.
  bool Stalled(uint64_t& until);
  void ClockReads(const Requests& requests);
  void ClockWrites(const Requests& requests);
  void LandWrites(uint64_t due);

  std::span<uint8_t> bytes_;
  uint32_t bus_address_;
  bool stalls_;
  std::minstd_rand random_;
  bool hung_ = false;
  bool offended_ = false;
  bool next_read_fails_ = false;

  uint64_t now_ = 0;
  Answers answers_;
  Requests waiting_ = {};  // What the last cycle did not accept.
  std::deque<Burst> reads_;
  std::deque<Posted> posted_;  // Words that are accepted, and have yet to land.
  Burst write_ = {0, 0};
  uint64_t next_read_word_ = 0;  // The first cycle for it.
  int write_credit_ = 0;
  uint64_t request_stall_ = 0;
  uint64_t data_stall_ = 0;
  uint64_t write_stall_ = 0;
};

}  // namespace skiff::intel_fpga
