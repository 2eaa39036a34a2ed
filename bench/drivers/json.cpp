// Builds, dumps, parses and compares documents, and catches the errors of bad ones. The argument is how
// often.
#include "text.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace {

using nlohmann::json;

json generate(uint32_t &state, int depth) {
  switch (nextRandom(&state) % (depth > 0 ? 8 : 5)) {
  case 0: return nextRandom(&state) % 2 == 0;
  case 1: return static_cast<int>(nextRandom(&state)) - 5000000;
  case 2: return nextRandom(&state) / 977.0;
  case 3: return "caf\u00e9 \"" + std::to_string(nextRandom(&state)) + "\"\n";
  case 4: return nullptr;
  case 5: {
    json list = json::array();
    for (uint32_t count = nextRandom(&state) % 12; count > 0; --count)
      list.push_back(generate(state, depth - 1));
    return list;
  }
  default: {
    json object = json::object();
    for (uint32_t count = nextRandom(&state) % 9; count > 0; --count) {
      const std::string key = "key" + std::to_string(nextRandom(&state) % 100);
      object[key] = generate(state, depth - 1);
    }
    return object;
  }
  }
}

} // namespace

int main(int argc, char **argv) {
  uint32_t state = 1;
  for (int round = 0, rounds = argc > 1 ? std::stoi(argv[1]) : 1; round < rounds; ++round) {
    json document = json::array();
    for (int count = 0; count < 300; ++count)
      document.push_back(generate(state, 5));
    const std::string text = document.dump(round % 3 - 1);
    if (json::parse(text) != document || json::from_cbor(json::to_cbor(document)) != document)
      return 1;
    std::string errors;
    for (size_t index = 0; index < 100; ++index) {
      try {
        errors += index % 2 == 0 ? json::parse(text.substr(0, index * 7)).dump()
                                 : document.at(index).at("key7").get<std::string>();
      } catch (const json::parse_error &error) {
        errors += std::to_string(error.byte);
      } catch (const std::exception &error) {
        errors += error.what();
      }
    }
    std::cout << hashBytes(text.data(), text.size()) << ' ' << hashBytes(errors.data(), errors.size())
              << '\n';
  }
}
