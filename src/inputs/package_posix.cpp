#include <archive.h>
#include <archive_entry.h>

#include <fstream>
#include <memory>

#include "inputs/package.hpp"
#include "measure/folder/distinct_code.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;
constexpr std::size_t block_bytes = std::size_t{1} << 16U;

/// No name can lead out of the folder, and no link is ever made in it.
Path path_below(Path folder, const char* name) {
  for (const std::string_view part : split(name != nullptr ? name : "member", '/')) {
    if (!part.empty() && part != "." && part != "..") folder /= part;
  }
  return folder;
}

Packing packing_of(archive* reader) {
  const int filter = archive_filter_code(reader, 0);
  if (filter == ARCHIVE_FILTER_ZSTD) return Packing::zstd;
  if (filter == ARCHIVE_FILTER_XZ) return Packing::xz;
  if (filter == ARCHIVE_FILTER_BZIP2) return Packing::bzip2;
  const bool is_deflated =
      filter == ARCHIVE_FILTER_GZIP || contains(archive_format_name(reader), "deflation");
  return is_deflated ? Packing::deflate : Packing::none;
}

class PackageReader {
 public:
  PackageReader(const Path& package, const PackageLimits& limits)
      : name_(package.string()), limits_(limits) {}

  void read(const Path& file, const Path& folder, unsigned depth) {
    if (depth > limits_.depth) fail("{}: packages nest more than {} deep", name_, limits_.depth);
    const ArchiveHandle reader(archive_read_new(), archive_read_free);
    for (const auto allow : {archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_format_ar, archive_read_support_filter_gzip,
                             archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd})
      allow(reader.get());
    check(reader.get(),
          archive_read_open_filename(reader.get(), file.string().c_str(), block_bytes));
    // These two are only shells around the tarballs that hold their files.
    const bool is_shell = file.extension() == ".conda" || file.extension() == ".deb";
    archive_entry* entry = nullptr;
    while (check(reader.get(), archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
      if (++members_ > limits_.members)
        fail("{} has over {} members", name_, commas(limits_.members));
      refuse_over(static_cast<Size>(std::max<la_int64_t>(archive_entry_size(entry), 0)));
      const char* name = archive_entry_pathname_utf8(entry);
      const Path member =
          path_below(folder, name != nullptr ? name : archive_entry_pathname(entry));
      // `ar` may store no type at all.
      const auto type = archive_entry_filetype(entry);
      if ((type != AE_IFREG && type != 0) || member == folder) continue;
      const Path written = is_package(member)
                               ? member.parent_path() / ("packed-" + member.filename().string())
                               : member;
      if (!write_if_wanted(reader.get(), written) || written == member) continue;
      read(written, is_shell ? folder : member, depth + 1);
      remove_file(written);
    }
  }

  [[nodiscard]] Packing packing() const { return packing_; }

 private:
  template <class Status>
  Status check(archive* reader, Status status) const {
    if (status >= ARCHIVE_WARN) return status;
    const char* problem = archive_error_string(reader);
    fail("{} cannot be unpacked: {}", name_, problem != nullptr ? problem : "it is damaged");
  }

  void refuse_over(Size more) const {
    if (more > limits_.bytes - bytes_)
      fail("{} unpacks to over {}", name_, counted(limits_.bytes, "byte"));
  }

  std::string_view next_block(archive* reader) {
    const la_ssize_t count = archive_read_data(reader, block_.data(), block_.size());
    // A wrong checksum is only a warning to libarchive.
    const auto size =
        static_cast<Size>(check(reader, count < 0 ? la_ssize_t{ARCHIVE_FATAL} : count));
    refuse_over(size);
    bytes_ += size;
    return {block_.data(), size};
  }

  bool write_if_wanted(archive* reader, const Path& file) {
    std::string_view block = next_block(reader);
    const bool is_code = !block.empty() && may_hold_device_code(file, block);
    const bool is_wanted = is_code || is_package(file) || file.extension() == ".ttir" ||
                           (file.extension() == ".json" && contains(block, "\"num_warps\""));
    std::ofstream out;
    if (is_wanted) {
      std::filesystem::create_directories(file.parent_path());
      out.open(file.string(), std::ios::binary);
    }
    if (is_code && !is_package(file)) packing_ = std::max(packing_, packing_of(reader));
    for (; !block.empty(); block = next_block(reader)) {
      if (is_wanted) out << block;
    }
    if (is_wanted && !out.flush()) fail("cannot write {}, a member of {}", file.string(), name_);
    return is_wanted;
  }

  std::string name_;
  PackageLimits limits_;
  std::string block_ = std::string(block_bytes, '\0');
  Size bytes_ = 0;
  Size members_ = 0;
  Packing packing_ = Packing::none;
};

}  // namespace

Packing unpack(const Path& package, const Path& folder, const PackageLimits& limits) {
  PackageReader reader(package, limits);
  reader.read(package, folder, 1);
  return reader.packing();
}

Size packed_size_of(const std::vector<std::string_view>& pieces, Packing packing) {
  Size total = 0;
  for (const std::string_view piece : pieces) total += piece.size();
  if (packing == Packing::none || total == 0) return total;
  const ArchiveHandle writer(archive_write_new(), archive_write_free);
  if (packing == Packing::deflate) archive_write_add_filter_gzip(writer.get());
  if (packing == Packing::bzip2) archive_write_add_filter_bzip2(writer.get());
  if (packing == Packing::xz) archive_write_add_filter_xz(writer.get());
  if (packing == Packing::zstd) archive_write_add_filter_zstd(writer.get());
  archive_write_set_format_raw(writer.get());
  archive_write_set_bytes_per_block(writer.get(), 0);
  Size packed = 0;
  const auto count = [](archive* /*writer*/, void* sum, const void* /*bytes*/, std::size_t size) {
    *static_cast<Size*>(sum) += size;
    return static_cast<la_ssize_t>(size);
  };
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  if (archive_write_open(writer.get(), &packed, nullptr, count, nullptr) != ARCHIVE_OK ||
      archive_write_header(writer.get(), entry.get()) != ARCHIVE_OK)
    fail("cannot compress: {}", archive_error_string(writer.get()));
  // Of much code, evenly spread stretches stand for the whole.
  constexpr Size stretch = Size{1} << 20U;
  const Size stride = stretch * (1 + (total / (32 * stretch)));
  Size position = 0;
  Size sampled = 0;
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      const std::string_view part = piece.substr(0, stretch - (position % stretch));
      if (position % stride < stretch) {
        archive_write_data(writer.get(), part.data(), part.size());
        sampled += part.size();
      }
      position += part.size();
      piece.remove_prefix(part.size());
    }
  }
  archive_write_close(writer.get());
  return static_cast<Size>(static_cast<double>(packed) * static_cast<double>(total) /
                           static_cast<double>(sampled));
}

}  // namespace cuda_budget
