"""Long names, narrow screens, and files that are dropped as people drop them."""

from browser import customers, until
from conftest import blobs

LONG = "quarterly_customer_retention_forecast_for_the_northern_region_"
# The words and numbers in these elements that run over two lines.
BROKEN_WORDS = """
    return [...document.querySelectorAll(arguments[0])].flatMap((element) => {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      const broken = [];
      for (let node; (node = texts.nextNode());) {
        for (const word of node.data.matchAll(/\\S+/g)) {
          const range = new Range();
          range.setStart(node, word.index);
          range.setEnd(node, word.index + word[0].length);
          if (range.getClientRects().length > 1) broken.push(word[0]);
        }
      }
      return broken;
    })"""


def overflowing(browser, selector):
    assert browser.all(selector)
    return browser.run("""return [...document.querySelectorAll(arguments[0])]
        .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText)
        """, selector)


def test_long_names_hide_nothing(browser, pool):
    dataset = pool.upload(f"{LONG}a,{LONG}b,y\n" + "".join(
        f"{row % 7 / 2},{row % 5 / 2},{row % 2}\n" for row in range(20)), label="y")
    pool.train(dataset, type="profile")
    first, second = (pool.train(dataset, folds=2, name=LONG + end)["model"] for end in "ab")
    browser.sign_in(pool)
    for width in 1280, 360:
        browser.emulate("light", width)
        browser.visit(f"compare?a={first}&b={second}")
        assert not overflowing(browser, ".scroller[aria-label=Figures]")
        assert not browser.accessibility_faults()
        browser.visit(f"datasets/{dataset['id']}")
        browser.see("Strongest pairs")
        assert not overflowing(browser, ".bars dt")
        assert not browser.accessibility_faults()


def test_a_phone_breaks_no_word_and_keeps_a_heat_maps_labels(browser, pool):
    names = [f"temperature{n}" for n in range(8)]
    dataset = pool.upload(",".join([*names, "turnover"]) + "\n" + "".join(
        ",".join(str((row * n) % 11 / 2) for n in range(1, 9)) + f",{row * 1.2345e11:.0f}\n"
        for row in range(30)), label="turnover")
    pool.train(dataset, type="profile")
    model = pool.train(dataset, type="epsilon_svr", folds=2)["model"]
    browser.emulate("light", 360)
    browser.sign_in(pool, f"models/{model}")
    assert not browser.run(BROKEN_WORDS, ".stat, .facts")
    browser.visit(f"datasets/{dataset['id']}")
    browser.see("Correlations")
    assert not browser.run(BROKEN_WORDS, "td, .bars")
    assert browser.run("""const map = document.querySelector(".scroller[aria-label=Correlations]");
        map.scrollLeft = 1000;
        return map.scrollLeft > 0 && map.querySelector("tbody th").getBoundingClientRect().left > 0
        """)


def test_a_boundary_of_twelve_classes_has_a_legend(browser, pool):
    browser.sign_in(pool, f"models/{pool.train(pool.upload(blobs(classes=12)))['model']}")
    browser.see("Decision boundary")
    marks = browser.run("""return [...document.querySelectorAll(".legend li")]
        .map((item) => [item.innerText, item.className + item.style.cssText])""")
    assert [label for label, _ in marks] == [str(label) for label in range(1, 13)]
    assert len({look for _, look in marks}) == 12


def test_every_dropped_file_is_taken_wherever_it_lands(browser, pool, tmp_path):
    paths = [tmp_path / f"dropped {number}.csv" for number in range(3)]
    for path in paths:
        path.write_text(customers())
    browser.sign_in(pool, "datasets")
    browser.drop(".drop", *paths[:2])
    until(lambda: {item["name"] for item in pool.get("/v1/datasets", page_size=2)["items"]}
          == {"dropped 0", "dropped 1"})
    until(lambda: browser.text().count("open the dataset") == 2)
    browser.drop("h1", paths[2])
    browser.see("dropped 2", "90 rows")
    browser.visit("pool")
    browser.drop("h1", paths[2])
    browser.see("This page takes no file")
    assert len(pool.get("/v1/datasets", q="dropped")["items"]) == 3


def test_an_upload_stays_in_sight_on_another_page(browser, pool, tmp_path):
    (tmp_path / "slow.csv").write_text(customers(3000))
    browser.sign_in(pool, "datasets")
    with browser.network(upload=2000):
        browser.choose_file(tmp_path / "slow.csv")
        browser.press("Models")
        until(lambda: browser.driver.title.startswith("Models"))
        browser.see("slow.csv: ")
        assert browser.all("progress")
    browser.press("open the dataset")
    browser.see("3,000 rows")
