#include "test/sim/explain/kernels.h"

namespace warpline::test {
namespace {

// Goes through every tab in both themes, and writes into the page what it found.
constexpr std::string_view kProbe = R"(<script>
const isDrawn = (canvas) => new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)
    .filter((pixel) => pixel).length > 500;
const seen = { drawn: [], blank: [], backgrounds: [] };
for (const theme of [0, 1]) {
  document.getElementById("theme").click();
  seen.backgrounds.push(getComputedStyle(document.body).backgroundColor);
  for (const tab of [document.body, ...document.querySelectorAll("nav button")]) {
    tab.click();
    for (const canvas of document.querySelectorAll("canvas")) seen[isDrawn(canvas) ? "drawn" : "blank"].push(canvas.parentNode.dataset.draw);
  }
}
document.querySelector(".view:not([hidden]) [data-goto]").click();
seen.marked = document.querySelectorAll(".ptx .marked").length;
seen.injected = document.querySelectorAll("img").length;
seen.text = document.querySelector("main").textContent + document.title;
document.documentElement.textContent = JSON.stringify(seen).replace(/[<>&\u00a0]/g, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
</script>)";

nlohmann::json open_in_chromium(const std::string& html) {
  const Scratch scratch;
  const auto chromium = find_program({"chromium"});
  REQUIRE(chromium);
  const Outcome outcome = run_program({"timeout", "120", *chromium, "--headless", "--no-sandbox", "--disable-gpu",
                                       "--disable-dev-shm-usage", "--disable-background-networking",
                                       "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
                                       "--window-size=1280,800", "--user-data-dir=" + scratch / "profile", "--dump-dom",
                                       "file://" + scratch.write("page.html", html + std::string(kProbe))});
  REQUIRE_THAT(outcome.errors, !Catch::Contains(":CONSOLE"));
  REQUIRE(outcome.status == 0);
  const size_t first = outcome.out.find('{');
  return nlohmann::json::parse(outcome.out.substr(first, outcome.out.rfind('}') + 1 - first));
}

TEST_CASE("a page draws every chart in light and dark, and shows awkward names as text") {
  const std::string awkward = "</script><img src=x>{{title}}&amp;'";
  const Scratch scratch;
  SmallKernel kernel = kBusyKernel;
  kernel.body = ".loc 1 1 1\n" + kernel.body;
  const std::string workload = kernel.write(scratch);
  scratch.write("k.ptx", read_file(scratch / "k.ptx") + ".file 1 \"<img src=y>.cu\"\n");
  scratch.write("<img src=y>.cu", awkward + "\n");
  const std::string gpu = scratch.write("gpu.yaml", "extends: h100\nname: \"<img src=z>\"\n");
  const std::string renamed = scratch.write("\"><img src=w>.yaml", read_file(workload));
  REQUIRE(run_warpline({"compare", workload, renamed, "--gpu", gpu, "--html", scratch / "page.html"}).status == 0);

  const nlohmann::json seen = open_in_chromium(read_file(scratch / "page.html"));
  CHECK(seen["blank"] == nlohmann::json::array());
  for (const char* chart :
       {"variantTimes", "variantBytes", "stalls", "roofline", "activity", "traffic", "warps", "banks", "reuse"}) {
    INFO(chart);
    CHECK(std::count(seen["drawn"].begin(), seen["drawn"].end(), chart) >= 6);
  }
  CHECK(seen["backgrounds"][0] != seen["backgrounds"][1]);
  CHECK(seen["marked"] == 1);
  CHECK(seen["injected"] == 0);
  for (const std::string& text :
       {awkward, std::string("<img src=y>.cu"), std::string("<img src=z>"), std::string("\"><img src=w>")}) {
    CHECK_THAT(seen["text"], Catch::Contains(text));
  }
}

TEST_CASE("a page shows the checker's findings, and needs nothing but itself") {
  const Scratch scratch;
  CHECK(run_warpline({"run", silicon("litmus/plain_then_plain"), "--check", "--html", scratch / "page.html"}).status ==
        1);
  const std::string html = read_file(scratch / "page.html");
  CHECK(html.find("stale read in plain_then_plain") != std::string::npos);
  CHECK(html.find(" src=") == std::string::npos);
  CHECK(html.find("default-src 'none'") != std::string::npos);
}

TEST_CASE("the page of a huge kernel stays under 5 MB") {
  SmallKernel kernel{.threads = 32};
  for (int line = 0; line < 6000; ++line)
    kernel.body += "mad.lo.u32 %r1, /* " + std::string(150, '"') + " */ %r1, %r1, %t;\n";
  const Scratch scratch;
  REQUIRE(run_warpline({"run", kernel.write(scratch), "--html", scratch / "page.html"}).status == 0);
  CHECK(std::filesystem::file_size(scratch / "page.html") < 5'000'000);
  CHECK(read_file(scratch / "page.html").find(" hottest of 6,0") != std::string::npos);
}

}  // namespace
}  // namespace warpline::test
