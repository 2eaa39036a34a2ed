// Fills, searches and empties the standard library's containers. The argument is how often.
#include "text.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

uint64_t countWords(uint32_t &state) {
  std::string text(100000, ' ');
  generateText(reinterpret_cast<unsigned char *>(text.data()), text.size());
  std::unordered_map<std::string, unsigned> counts;
  for (size_t start = nextRandom(&state) % 50, end = 0; (end = text.find(' ', start)) != std::string::npos;
       start = end + 1)
    ++counts[text.substr(start, end - start)];
  std::vector<std::pair<std::string, unsigned>> ranking(counts.begin(), counts.end());
  std::sort(ranking.begin(), ranking.end(), [](const auto &a, const auto &b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  return ranking.size() + ranking[20].second * ranking[20].first.size();
}

uint64_t findShortestPaths(uint32_t &state) {
  constexpr unsigned count = 10000;
  std::vector<std::vector<std::pair<unsigned, unsigned>>> edges(count);
  for (auto &list : edges)
    for (unsigned left = 5; left > 0; --left) {
      const unsigned to = nextRandom(&state) % count;
      list.emplace_back(to, nextRandom(&state) % 100);
    }
  std::vector<unsigned> distances(count, 1000000);
  std::priority_queue<std::pair<unsigned, unsigned>, std::deque<std::pair<unsigned, unsigned>>,
                      std::greater<>>
      queue;
  for (queue.emplace(distances[0] = 0, 0); !queue.empty();) {
    const auto [distance, node] = queue.top();
    queue.pop();
    for (const auto &[to, length] : edges[node])
      if (distance + length < distances[to])
        queue.emplace(distances[to] = distance + length, to);
  }
  return std::accumulate(distances.begin(), distances.end(), uint64_t{0});
}

uint64_t cacheRecentKeys(uint32_t &state) {
  std::list<std::pair<unsigned, std::shared_ptr<uint64_t>>> recent;
  std::map<unsigned, decltype(recent)::iterator> index;
  std::multiset<unsigned> evicted;
  uint64_t hits = 0;
  for (unsigned step = 0; step < 30000; ++step) {
    const unsigned key = nextRandom(&state) % 3000;
    if (const auto found = index.find(key); found != index.end()) {
      hits += ++*found->second->second;
      recent.splice(recent.begin(), recent, found->second);
      continue;
    }
    recent.emplace_front(key, std::make_shared<uint64_t>(evicted.count(key)));
    index.emplace(key, recent.begin());
    if (recent.size() > 1500) {
      index.erase(*evicted.insert(recent.back().first));
      recent.pop_back();
    }
  }
  return hits;
}

uint64_t sortAndMerge(uint32_t &state) {
  std::vector<double> left(20000), right(20000), both;
  for (std::vector<double> *numbers : {&left, &right})
    std::generate(numbers->begin(), numbers->end(), [&] { return nextRandom(&state) % 50000 / 4.0; });
  std::sort(left.begin(), left.end());
  std::make_heap(right.begin(), right.end());
  std::sort_heap(right.begin(), right.end());
  std::set_union(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(both));
  both.erase(std::unique(both.begin(), both.end()), both.end());
  return std::count_if(left.begin(), left.end(), [&](double number) {
    return std::binary_search(both.begin(), both.end(), number + 1);
  });
}

} // namespace

int main(int argc, char **argv) {
  uint32_t state = 1;
  uint64_t digest = 0;
  for (int round = argc > 1 ? std::stoi(argv[1]) : 1; round > 0; --round)
    for (const auto load : {countWords, findShortestPaths, cacheRecentKeys, sortAndMerge})
      digest = digest * 31 + load(state);
  std::printf("%llu\n", static_cast<unsigned long long>(digest));
}
