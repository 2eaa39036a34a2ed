// The part of libc that small tests need.
#include "simulate/fault.h"
#include "simulate/library.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cstring>

namespace pleat::simulation {
namespace {

constexpr uint64_t heapAlignment = 16;
constexpr uint64_t noLimit = ~uint64_t{0};

class Definitions {
public:
  Definitions(Library &library, Type pointerType, Type intType)
      : pointer(pointerType), integer(intType), library_(library) {}

  /// `body` returns a number, or nothing if the function's result is void.
  template <class Body>
  LibraryFunction &add(llvm::StringRef name, Type result, std::vector<Type> parameters, Body body) {
    return library_[name] = {result, std::move(parameters), [body](LibraryCall &call) {
                               if constexpr (std::is_void_v<decltype(body(call))>)
                                 return body(call), llvm::APInt();
                               else
                                 return llvm::APInt(64, static_cast<uint64_t>(body(call)));
                             }};
  }

  const Type pointer, integer;

private:
  Library &library_;
};

/// `handle` is a FILE pointer.
size_t print(LibraryCall &call, uint64_t handle, std::string_view text) {
  if (handle == static_cast<uint64_t>(Stream::Error)) {
    call.output.flush();
    call.errors << text;
  } else if (handle == static_cast<uint64_t>(Stream::Output)) {
    call.output << text;
  } else {
    throw Fault("the stream " + hex(handle) + " is neither stdout nor stderr");
  }
  return text.size();
}

/// Copies the text and a zero byte. If they need more than `room` bytes, the text is cut short.
void copyString(Memory &memory, uint64_t address, std::string_view text, uint64_t room = noLimit) {
  if (room == 0)
    return;
  text = text.substr(0, room - 1);
  const std::span<uint8_t> bytes = memory.write(address, text.size() + 1);
  *std::ranges::copy(text, bytes.begin()).out = 0;
}

void move(Memory &memory, uint64_t to, uint64_t from, uint64_t size) {
  if (size == 0)
    return;
  const uint8_t *source = memory.read(from, size).data();
  std::memmove(memory.write(to, size).data(), source, size);
}

/// Reads no further than the first difference or, in strings, the first zero.
int compare(LibraryCall &call, uint64_t limit, bool areStrings) {
  for (uint64_t offset = 0; offset < limit; ++offset) {
    const int left = call.memory.read(call.number(0) + offset, 1)[0];
    const int right = call.memory.read(call.number(1) + offset, 1)[0];
    if (left != right || (areStrings && left == 0))
      return left - right;
  }
  return 0;
}

uint64_t addressOrNull(const LibraryCall &call, size_t position) {
  return position == std::string_view::npos ? 0 : call.number(0) + position;
}

uint64_t allocate(LibraryCall &call, uint64_t size, uint64_t alignment = heapAlignment) {
  return call.memory.tryToAllocate(Memory::Kind::Heap, size, alignment, "a heap block");
}

/// Adds a function of the printf family, and its v-form that takes a va_list. The format string follows the
/// `leading` parameters.
template <class Deliver>
void addFormatters(Definitions &define, const std::string &name, std::vector<Type> leading, Deliver deliver) {
  const unsigned pattern = leading.size();
  const auto run = [=](LibraryCall &call, uint64_t list) {
    const std::string text = format(call.target, call.memory, call.string(pattern), list);
    deliver(call, text);
    return text.size();
  };
  leading.push_back(define.pointer);
  define
      .add(name, define.integer, leading, [=](LibraryCall &call) { return run(call, call.unnamedArguments); })
      .isVariadic = true;
  leading.push_back(define.pointer);
  define.add("v" + name, define.integer, leading, [=](LibraryCall &call) {
    // A va_list of one field is passed by value, and any other by its address.
    if (call.target.conventions[0].vaList.count > 1)
      return run(call, call.number(pattern + 1));
    call.memory.store(call.arguments.back().bits, call.unnamedArguments);
    return run(call, call.unnamedArguments);
  });
}

void addOutput(Definitions &define) {
  const Type pointer = define.pointer, integer = define.integer;
  static constexpr auto output = static_cast<uint64_t>(Stream::Output);
  const auto putCharacter = [](LibraryCall &call) {
    const auto character = static_cast<char>(call.number(0));
    print(call, call.arguments.size() > 1 ? call.number(1) : output, {&character, 1});
    return static_cast<uint8_t>(character);
  };
  define.add("putchar", integer, {integer}, putCharacter);
  define.add("putc", integer, {integer, pointer}, putCharacter);
  define.add("fputc", integer, {integer, pointer}, putCharacter);
  define.add("puts", integer, {pointer},
             [](LibraryCall &call) { return print(call, output, std::string(call.string(0)) + '\n'); });
  define.add("fputs", integer, {pointer, pointer},
             [](LibraryCall &call) { return print(call, call.number(1), call.string(0)); });
  define.add("fwrite", pointer, {pointer, pointer, pointer, pointer}, [](LibraryCall &call) {
    const auto bytes =
        call.memory.read(call.number(0), llvm::SaturatingMultiply(call.number(1), call.number(2)));
    print(call, call.number(3), {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
    return bytes.empty() ? 0 : call.number(2);
  });
  define.add("fflush", integer, {pointer}, [](LibraryCall &call) { return call.output.flush(), 0; });

  using Text = std::string_view;
  addFormatters(define, "printf", {}, [](LibraryCall &call, Text text) { print(call, output, text); });
  addFormatters(define, "fprintf", {pointer},
                [](LibraryCall &call, Text text) { print(call, call.number(0), text); });
  addFormatters(define, "sprintf", {pointer},
                [](LibraryCall &call, Text text) { copyString(call.memory, call.number(0), text); });
  addFormatters(define, "snprintf", {pointer, pointer}, [](LibraryCall &call, Text text) {
    copyString(call.memory, call.number(0), text, call.number(1));
  });
}

void addBytes(Definitions &define) {
  const Type pointer = define.pointer, integer = define.integer;
  for (const char *name : {"memcpy", "memmove"})
    define.add(name, pointer, {pointer, pointer, pointer}, [](LibraryCall &call) {
      move(call.memory, call.number(0), call.number(1), call.number(2));
      return call.number(0);
    });
  define.add("memset", pointer, {pointer, integer, pointer}, [](LibraryCall &call) {
    std::ranges::fill(call.memory.write(call.number(0), call.number(2)),
                      static_cast<uint8_t>(call.number(1)));
    return call.number(0);
  });
  for (const char *name : {"memcmp", "bcmp"})
    define.add(name, integer, {pointer, pointer, pointer},
               [](LibraryCall &call) { return compare(call, call.number(2), false); });
  define.add("memchr", pointer, {pointer, integer, pointer}, [](LibraryCall &call) -> uint64_t {
    for (uint64_t offset = 0; offset < call.number(2); ++offset)
      if (call.memory.read(call.number(0) + offset, 1)[0] == static_cast<uint8_t>(call.number(1)))
        return call.number(0) + offset;
    return 0;
  });
}

void addStrings(Definitions &define) {
  const Type pointer = define.pointer, integer = define.integer;
  define.add("strlen", pointer, {pointer}, [](LibraryCall &call) { return call.string(0).size(); });
  define.add("strcmp", integer, {pointer, pointer},
             [](LibraryCall &call) { return compare(call, noLimit, true); });
  define.add("strncmp", integer, {pointer, pointer, pointer},
             [](LibraryCall &call) { return compare(call, call.number(2), true); });
  define.add("strcpy", pointer, {pointer, pointer}, [](LibraryCall &call) {
    copyString(call.memory, call.number(0), call.string(1));
    return call.number(0);
  });
  define.add("stpcpy", pointer, {pointer, pointer}, [](LibraryCall &call) {
    const std::string_view text = call.string(1);
    copyString(call.memory, call.number(0), text);
    return call.number(0) + text.size();
  });
  define.add("strncpy", pointer, {pointer, pointer, pointer}, [](LibraryCall &call) {
    const std::string_view text = call.memory.string(call.number(1), call.number(2));
    const std::span<uint8_t> bytes = call.memory.write(call.number(0), call.number(2));
    std::fill(std::ranges::copy(text, bytes.begin()).out, bytes.end(), 0);
    return call.number(0);
  });
  define.add("strcat", pointer, {pointer, pointer}, [](LibraryCall &call) {
    copyString(call.memory, call.number(0) + call.string(0).size(), call.string(1));
    return call.number(0);
  });
  const auto terminated = [](LibraryCall &call) { return std::string(call.string(0)) + '\0'; };
  define.add("strchr", pointer, {pointer, integer}, [=](LibraryCall &call) {
    return addressOrNull(call, terminated(call).find(static_cast<char>(call.number(1))));
  });
  define.add("strrchr", pointer, {pointer, integer}, [=](LibraryCall &call) {
    return addressOrNull(call, terminated(call).rfind(static_cast<char>(call.number(1))));
  });
  define.add("strstr", pointer, {pointer, pointer},
             [](LibraryCall &call) { return addressOrNull(call, call.string(0).find(call.string(1))); });
  define.add("atoi", integer, {pointer}, [](LibraryCall &call) {
    return std::strtoll(std::string(call.string(0)).c_str(), nullptr, 10);
  });
}

void addHeap(Definitions &define) {
  const Type pointer = define.pointer;
  define.add("malloc", pointer, {pointer}, [](LibraryCall &call) { return allocate(call, call.number(0)); });
  define.add("calloc", pointer, {pointer, pointer}, [](LibraryCall &call) {
    return allocate(call, llvm::SaturatingMultiply(call.number(0), call.number(1)));
  });
  define.add("aligned_alloc", pointer, {pointer, pointer}, [](LibraryCall &call) {
    const uint64_t alignment = call.number(0);
    return std::has_single_bit(alignment) && llvm::isUInt<31>(alignment)
               ? allocate(call, call.number(1), alignment)
               : 0;
  });
  define.add("realloc", pointer, {pointer, pointer}, [](LibraryCall &call) {
    const uint64_t old = call.number(0), size = call.number(1), block = allocate(call, size);
    if (old != 0 && block != 0) {
      move(call.memory, block, old, std::min(size, call.memory.sizeOfBlock(old)));
      call.memory.free(old);
    }
    return block;
  });
  define.add("free", Type(), {pointer}, [](LibraryCall &call) {
    if (call.number(0) != 0)
      call.memory.free(call.number(0));
  });
}

void addEndings(Definitions &define) {
  const Type pointer = define.pointer, integer = define.integer;
  define.add("exit", Type(), {integer},
             [](LibraryCall &call) { throw Exit{static_cast<int>(call.number(0)), true}; });
  for (const char *name : {"_exit", "_Exit"})
    define.add(name, Type(), {integer},
               [](LibraryCall &call) { throw Exit{static_cast<int>(call.number(0)), false}; });
  define.add("abort", Type(), {}, [](LibraryCall &) { throw Fault("the program aborted"); });
  define.add("__assert_fail", Type(), {pointer, pointer, integer}, [](LibraryCall &call) {
    throw Fault(std::string(call.string(1)) + ":" + std::to_string(call.number(2)) + ": the assertion '" +
                std::string(call.string(0)) + "' failed");
  });
}

} // namespace

void addCLibrary(Library &library, Type pointer, Type integer) {
  Definitions define(library, pointer, integer);
  addOutput(define);
  addBytes(define);
  addStrings(define);
  addHeap(define);
  addEndings(define);
  // There is one thread, so a fence has nothing to do.
  define.add("__sync_synchronize", Type(), {}, [](LibraryCall &) {});
}

} // namespace pleat::simulation
