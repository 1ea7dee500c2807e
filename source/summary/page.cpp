#include "summary/page.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "summary/module_text.h"

namespace spvfold::summary {
namespace {

using bake::Json;

#include "summary/page_parts.inc"

// Of each kind of shader that a reader looks for first.
constexpr size_t kLeaders = 5;

// The browser parses one only when it is shown. Without a `<`, no text can end it.
std::string DataBlock(const std::string& id, const Json& data) {
  std::string block = R"(<script type="application/json" id=")" + id + R"(">)";
  for (const char c : bake::ToText(data)) {
    if (c == '<') {
      block += "\\u003c";
    } else {
      block += c;
    }
  }
  return block + "</script>\n";
}

// The leaders in loss, in gain and in share of gain take turns. Then come those with the most gain
// and work for their size.
std::vector<size_t> ByInterest(const Json& shaders, std::span<const Record> records) {
  struct Figures {
    double before = 0, after = 0, bytes = 0;
  };
  std::vector<Figures> all(shaders.size());
  for (size_t i = 0; i < all.size(); ++i) {
    if (shaders[i].contains("error")) continue;
    all[i] = {shaders[i]["before"]["machine_estimate"].get<double>(),
              shaders[i]["after"]["machine_estimate"].get<double>(),
              static_cast<double>(records[i].before.size())};
  }
  const auto sorted = [&](double (*score)(Figures)) {
    std::vector<size_t> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return score(all[i]); });
    return order;
  };
  const std::vector<size_t> kinds[] = {
      sorted([](Figures f) { return f.before - f.after; }),
      sorted([](Figures f) { return f.after - f.before; }),
      sorted([](Figures f) { return (f.before - f.after) / (f.before + 1); })};
  std::vector<size_t> order;
  std::vector<bool> taken(all.size());
  const auto take = [&](size_t index) {
    if (!taken[index]) order.push_back(index);
    taken[index] = true;
  };
  for (size_t rank = 0; rank < std::min(kLeaders, all.size()); ++rank) {
    for (const std::vector<size_t>& kind : kinds) take(kind[rank]);
  }
  for (const size_t index :
       sorted([](Figures f) { return (2 * f.before - f.after) / (f.bytes + 1); }))
    take(index);
  return order;
}

Json ListingOf(const std::string& bytes, const Json& costs) {
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return Listing(words, costs);
}

// The costliest instructions as pairs of cost and text, for when the listing is left out.
Json HotLines(const Record& record) {
  const Json own = Json::parse(record.json);
  Json hot = Json::array();
  if (own.contains("error") || !own["lines"].empty()) return hot;
  const Json listing = ListingOf(record.after, own["costs"]["after"]);
  if (listing.is_null()) return hot;
  std::map<size_t, Json> costs;
  for (const Json& cost : listing["costs"]) costs[cost[0].get<size_t>()] = cost[1];
  std::multimap<Json, std::string, std::greater<>> ranked;
  std::istringstream text(listing["text"].get<std::string>());
  size_t number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    if (costs.contains(number)) ranked.emplace(costs[number], std::to_string(number) + ": " + line);
  }
  for (const auto& [cost, line] : ranked) {
    if (hot.size() < kLeaders) hot.push_back({cost, line});
  }
  return hot;
}

class Blocks {
 public:
  explicit Blocks(size_t room) : room_(room) {}

  void Add(const std::string& block) {
    if (block.size() > room_) return;
    room_ -= block.size();
    text += block;
  }

  // Its sources, which shaders share, or else its assembly.
  void AddListing(size_t index, const Record& record) {
    const Json own = Json::parse(record.json);
    if (own.contains("error")) return;
    Json listing = Json::object();
    std::map<std::string, size_t> fresh;
    std::string block;
    for (const auto& [file, source] : own["sources"].items()) {
      const auto& content = source.get_ref<const std::string&>();
      if (!sources_.contains(content) &&
          fresh.emplace(content, sources_.size() + fresh.size()).second)
        block += DataBlock("source-" + std::to_string(fresh[content]), source);
      listing["sources"].push_back({file, (fresh.contains(content) ? fresh : sources_)[content]});
    }
    if (listing.empty()) {
      // Assembly is never shorter than that.
      if (record.before.size() + record.after.size() > room_) return;
      listing = {{"before", ListingOf(record.before, own["costs"]["before"])},
                 {"after", ListingOf(record.after, own["costs"]["after"])}};
    }
    block += DataBlock("listing-" + std::to_string(index), listing);
    if (block.size() <= room_) sources_.merge(fresh);
    Add(block);
  }

  std::string text;

 private:
  size_t room_;
  std::map<std::string, size_t> sources_;
};

void Fill(std::string& page, std::string_view mark, const std::string& text) {
  page.replace(page.find(mark), mark.size(), text);
}

}  // namespace

std::string FormatPage(Json summary, std::span<const Record> records, size_t most_bytes) {
  std::vector<std::string> details;
  for (Json& shader : summary["shaders"]) {
    Json own = Json::object();
    for (const char* key : {"rules", "remarks", "preshader", "lines"}) {
      own[key] = std::move(shader[key]);
      shader.erase(key);
    }
    own["hot"] = HotLines(records[details.size()]);
    details.push_back(DataBlock("details-" + std::to_string(details.size()), own));
  }
  std::string page = kPageHtml;
  Fill(page, R"(<link rel="stylesheet" href="page.css">)",
       std::string("<style>\n") + kPageCss + "</style>");
  Fill(page, R"(<script type="module" src="page.js"></script>)",
       std::string("<script type=\"module\">\n") + kPageJs + "</script>");
  summary["most_bytes"] = most_bytes;
  const std::string table = DataBlock("summary", summary);
  Blocks blocks(most_bytes - std::min(most_bytes, page.size() + table.size()));
  const std::vector<size_t> order = ByInterest(summary["shaders"], records);
  for (const size_t index : order) blocks.Add(details[index]);
  for (const size_t index : order) blocks.AddListing(index, records[index]);
  Fill(page, "<!-- data -->", table + blocks.text);
  return page;
}

}  // namespace spvfold::summary
