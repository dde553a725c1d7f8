// The dynamic loader consults this library (LD_AUDIT) in every process that `exec` starts. It puts our libraries in the
// place of NVIDIA's, however those are asked for, and sends the calls of a statically linked runtime to ours.
//
// It lives in a namespace of its own, so it keeps to the C library.
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "sim/cuda/loader/names.h"

namespace {

// Where a function of a static runtime now jumps. Our runtime cannot be loaded while the loader is at work, so at first
// that is `warpline_first_call`.
struct Redirection {
  void* target;
  const char* runtime;
  char name[112];
};

bool starts_with(const char* text, const char* start) { return std::strncmp(text, start, std::strlen(start)) == 0; }

// The caller may keep the path.
char* path_of(const char* library) {
  const char* folder = std::getenv(warpline::cuda::kLibrariesVariable);
  char* path = nullptr;
  return folder && asprintf(&path, "%s/%s", folder, library) > 0 ? path : nullptr;
}

bool is_runtime_call(const char* name) {
  if (starts_with(name, "__")) name += 2;
  return starts_with(name, "cuda") && name[4] >= 'A' && name[4] <= 'Z' && !std::strchr(name, '.');
}

// Calls `visit(name, symbol)` for each function that the file defines in its symbol table of this type.
template <class Visit>
void for_each_function(Elf* elf, GElf_Word table, Visit visit) {
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != table) continue;
    Elf_Data* symbols = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(symbols, index, &symbol); ++index) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      if (const char* name = elf_strptr(elf, header.sh_link, symbol.st_name)) visit(name, symbol);
    }
  }
}

template <class Visit>
void for_each_runtime_call(Elf* elf, Visit visit) {
  for_each_function(elf, SHT_SYMTAB, [&](const char* name, const GElf_Sym& symbol) {
    if (is_runtime_call(name)) visit(name, symbol);
  });
}

// Until glibc 2.34, libdl keeps its state under a thread key, and a key of this namespace overwrites one of the
// program's. So the program's own libdl is called, where it has these.
struct {
  decltype(&dlmopen) open = dlmopen;
  decltype(&dlsym) find = dlsym;
  decltype(&dlerror) error = dlerror;
} libdl;

void adopt_libdl(Elf* elf, ElfW(Addr) base) {
  for_each_function(elf, SHT_DYNSYM, [&](const char* name, const GElf_Sym& symbol) {
    const ElfW(Addr) address = base + symbol.st_value;
    if (std::strcmp(name, "dlmopen") == 0) libdl.open = std::bit_cast<decltype(libdl.open)>(address);
    if (std::strcmp(name, "dlsym") == 0) libdl.find = std::bit_cast<decltype(libdl.find)>(address);
    if (std::strcmp(name, "dlerror") == 0) libdl.error = std::bit_cast<decltype(libdl.error)>(address);
  });
}

// Which of ours stands in for the runtime in this file, if it holds one.
const char* runtime_in(Elf* elf) {
  bool has_runtime = false, has_12 = false, has_11 = false;
  for_each_runtime_call(elf, [&](const char* name, const GElf_Sym&) {
    has_runtime |= std::strcmp(name, "__cudaRegisterFatBinary") == 0;
    has_12 |= std::strcmp(name, "cudaGetDeviceProperties_v2") == 0;
    has_11 |= std::strcmp(name, "__cudaRegisterTexture") == 0;
  });
  return !has_runtime || has_11 ? nullptr : has_12 ? "libcudart.so.12" : "libcudart.so.13";
}

// The program's own functions may be named alike, so only what our runtime has is redirected.
bool is_among_exports(Elf* ours, const char* name) {
  for (Elf_Scn* section = elf_nextscn(ours, nullptr); section; section = elf_nextscn(ours, section)) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM) continue;
    const Elf_Data* names = elf_getdata(elf_getscn(ours, header.sh_link), nullptr);
    char wanted[sizeof(Redirection::name) + 1] = "";
    const int length = std::snprintf(wanted, sizeof wanted, "%s", name);
    return names && length < static_cast<int>(sizeof(Redirection::name)) &&
           memmem(names->d_buf, names->d_size, wanted, length + 1);
  }
  return false;
}

template <class Use>
void with_elf(const char* path, Use use) {
  const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return;
  elf_version(EV_CURRENT);
  if (Elf* elf = elf_begin(file, ELF_C_READ_MMAP, nullptr)) {
    use(elf);
    elf_end(elf);
  }
  close(file);
}

}  // namespace

#ifdef __x86_64__
extern "C" {

__attribute__((used)) void* warpline_resolve(Redirection* redirection) {
  void* runtime = libdl.open(LM_ID_BASE, redirection->runtime, RTLD_NOW | RTLD_NODELETE);
  void* function = runtime ? libdl.find(runtime, redirection->name) : nullptr;
  if (!function) {
    dprintf(STDERR_FILENO, "warpline: error: cannot redirect %s: %s\n", redirection->name, libdl.error());
    _exit(2);
  }
  return redirection->target = function;
}

// r11 points to the Redirection. No call of the runtime takes an argument in a vector register.
void warpline_first_call();
asm(R"(
  .pushsection .text
  .globl warpline_first_call
  .hidden warpline_first_call
warpline_first_call:
  push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax
  mov %r11, %rdi
  call warpline_resolve
  mov %rax, %r11
  pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi
  jmp *%r11
  .popsection
)");
}

namespace {

void redirect(unsigned char* code, size_t bytes, const char* name, const char* runtime) {
  // movabs $redirection, %r11; jmp *(%r11)
  unsigned char jump[]{0x49, 0xBB, 0, 0, 0, 0, 0, 0, 0, 0, 0x41, 0xFF, 0x23};
  // A shorter function is padded to 16 bytes.
  if (bytes < sizeof jump && reinterpret_cast<uintptr_t>(code) % 16 != 0) return;
  auto* redirection = static_cast<Redirection*>(std::malloc(sizeof(Redirection)));
  *redirection = {reinterpret_cast<void*>(warpline_first_call), runtime};
  std::snprintf(redirection->name, sizeof redirection->name, "%s", name);
  const auto address = reinterpret_cast<uintptr_t>(redirection);
  std::memcpy(jump + 2, &address, sizeof address);

  const size_t lead = reinterpret_cast<uintptr_t>(code) % getpagesize();
  if (mprotect(code - lead, lead + sizeof jump, PROT_READ | PROT_WRITE) != 0) return std::free(redirection);
  std::memcpy(code, jump, sizeof jump);
  mprotect(code - lead, lead + sizeof jump, PROT_READ | PROT_EXEC);
}

}  // namespace
#else
namespace {
// Left alone, a static runtime reaches our driver, which says how to rebuild the program.
void redirect(unsigned char*, size_t, const char*, const char*) {}
}  // namespace
#endif

#pragma GCC visibility push(default)
extern "C" {

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
  const char* slash = std::strrchr(name, '/');
  const char* file = slash ? slash + 1 : name;
  if (flag != LA_SER_ORIG) return const_cast<char*>(name);
  char* ours = std::strcmp(file, "libcuda.so") == 0 ? path_of("libcuda.so.1") : nullptr;
  for (const char* library : {"libcudart.so.12", "libcudart.so.13", "libcuda.so.1"}) {
    if (starts_with(file, library)) ours = path_of(library);
  }
  return ours ? ours : const_cast<char*>(name);
}

// The object has been mapped, and none of its code has run.
unsigned la_objopen(link_map* object, Lmid_t space, uintptr_t* /*cookie*/) {
  if (std::strstr(object->l_name, "/libcudart.so.1")) return 0;
  with_elf(*object->l_name ? object->l_name : "/proc/self/exe", [&](Elf* elf) {
    if (space == LM_ID_BASE && std::strstr(object->l_name, "/libdl.so")) return adopt_libdl(elf, object->l_addr);
    const char* library = runtime_in(elf);
    const char* runtime = library ? path_of(library) : nullptr;
    with_elf(runtime, [&](Elf* ours) {
      for_each_runtime_call(elf, [&](const char* name, const GElf_Sym& symbol) {
        auto* code = reinterpret_cast<unsigned char*>(object->l_addr + symbol.st_value);  // NOLINT(*-no-int-to-ptr)
        if (is_among_exports(ours, name)) redirect(code, symbol.st_size, name, runtime);
      });
    });
  });
  return 0;
}
}
#pragma GCC visibility pop
