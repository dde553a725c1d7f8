// Pinned and managed memory. The program maps a file at the device's addresses, and around each launch whatever has
// changed on one side is copied to the other. Only changes are copied, so that the rest stays in the GPU's caches.
#pragma once

#include <vector>

#include "sim/cuda/descriptor.h"
#include "sim/device.h"

namespace warpline::cuda {

// An offset in it is a device address.
class MirrorFile {
 public:
  MirrorFile();

  int descriptor() const { return file_; }
  // By which the program can open it.
  std::string path() const;

 private:
  Descriptor file_;
};

class Mirror {
 public:
  Mirror(const MirrorFile& file, Device& device, DeviceRange range);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  void update_device();
  void update_host();

 private:
  int file_;
  Device& device_;
  DeviceRange range_;
  u64 lead_;  // bytes of the first page that are not ours
  u8* host_;
  std::vector<u8> agreed_;  // the bytes as they were when both sides last met
};

}  // namespace warpline::cuda
