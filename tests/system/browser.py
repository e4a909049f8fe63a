"""Headless Chromium and Firefox, driven by what a person sees: text, labels and keys."""

import os
import random
import re
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.select import Select

import conftest

FLAGS = ["--headless=new", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage",
         "--no-first-run", "--no-proxy-server", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1280,900",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
AUDIT = Path(__file__).with_name("audit.js").read_text()
MOST_TABS = 40


def until(condition):
    """Asks less often than conftest's, since each question costs the browser time."""
    return conftest.until(lambda: condition() or time.sleep(0.04))


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH"
    return path


def customers(rows=90):
    """Those who are over 50 leave, whatever their plan."""
    pick = random.Random(0)
    ages = [pick.randint(60, 80) if row % 3 == 0 else pick.randint(20, 40) for row in range(rows)]
    return "age,spend,plan,churned\n" + "".join(
        f"{age},{pick.uniform(5, 90):.2f},{pick.choice(['basic', 'plus'])},"
        f"{'yes' if age > 50 else 'no'}\n" for age in ages)


def submit_endless(pool, **spec):
    """Thousands of folds of overlapping classes: it would run for many minutes."""
    dataset = pool.upload(conftest.blobs(rows=3000, spread=3))
    return pool.submit(dataset, **{"c": 1000, "folds": 3000, "name": "endless", **spec})


def newest(pool, kind):
    return pool.get(f"/v1/{kind}", page_size=1)["items"][0]


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    # Chromium will not start its sandbox as root.
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=ChromeService(program("chromedriver")), options=options)


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    for name, value in {"browser.download.folderList": 2, "browser.download.dir": str(downloads),
                        "network.dns.disabled": True, "network.proxy.type": 0}.items():
        options.set_preference(name, value)
    service = FirefoxService(program("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Browser:
    """Firefox has no console, clipboard, emulation or dropping here."""

    def __init__(self, downloads, start=start_chromium):
        self.downloads = downloads
        self.driver = start(downloads)
        self.driver.set_script_timeout(120)

    def reset(self):
        self.run("sessionStorage.clear()")
        self.driver.get("about:blank")
        self.emulate("light", 1280)
        self.console_errors()
        for path in self.downloads.iterdir():
            path.unlink()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self):
        return self.run(r"return document.body.innerText.replaceAll('\t', ' ')")

    def console_errors(self):
        """Since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def refusals(self):
        """The HTTP statuses in the console since the last call, and any other error whole."""
        return [next(iter(re.findall(r"status of (\d+)", error)), error)
                for error in self.console_errors()]

    def sign_in(self, pool, view=None, token=None):
        self.driver.get(f"{pool.url}/#token={token or pool.token}")
        until(lambda: self.all("h1"))
        if view:
            self.visit(view)

    def visit(self, view):
        self.run("""location.hash = arguments[0];
                    return new Promise((done) => setTimeout(done))""", f"#/{view}")
        until(lambda: self.all("h1"))

    @contextmanager
    def another_tab(self, address):
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        self.driver.get(address)
        yield
        self.driver.close()
        self.driver.switch_to.window(first)

    def see(self, *texts):
        """Waits until the page shows them all."""
        try:
            until(lambda: all(text in self.text() for text in texts))
        except AssertionError:
            raise AssertionError(f"{texts} is not in:\n{self.text()}") from None

    def use(self, xpath, action):
        """Waits for the element, and tries again if the page replaces it meanwhile."""
        def done():
            try:
                for element in self.driver.find_elements(By.XPATH, xpath)[:1]:
                    action(element)
                    return True
            except StaleElementReferenceException:
                return False
        try:
            until(done)
        except AssertionError:
            raise AssertionError(f"{xpath} is not in:\n{self.text()}") from None

    def press(self, text):
        self.use(f"(//a | //button | //summary)[. = '{text}']", lambda element: element.click())

    def double_click(self, text, between):
        """Its second half comes once `between` is on the page, at the same place. Returns the text
        that is then under the pointer."""
        self.use(f"//button[. = '{text}']", lambda element: self.run(
            "arguments[0].scrollIntoView({block: 'center'}); window.aim = arguments[0]", element))
        box = self.run("return aim.getBoundingClientRect().toJSON()")
        place = {"x": box["right"] - 8, "y": box["top"] + box["height"] / 2, "button": "left"}
        for count in 1, 2:
            for kind in "mousePressed", "mouseReleased":
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                            {"type": kind, "clickCount": count, **place})
            if count == 1:
                self.see(between)
        return self.run("return document.elementFromPoint(arguments[0], arguments[1]).innerText",
                        place["x"], place["y"])

    def buttons(self):
        return [element.text for element in self.all("main button, main a.button")]

    def fill(self, label, value):
        def enter(field):
            if field.tag_name == "select":
                Select(field).select_by_value(value)
            else:
                field.send_keys(Keys.CONTROL, "a", Keys.NULL, value)
        self.use(f"//label[span = '{label}']/*[2] | "
                 f"(//select | //input)[@aria-label = '{label}']", enter)

    def type(self, label, keys):
        """Types over the field's text one key at a time, and returns what it then holds."""
        self.fill(label, "")
        field = self.driver.switch_to.active_element
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)
        return field.get_property("value")

    def choose_file(self, path):
        self.use("//input[@type = 'file']", lambda field: field.send_keys(str(path)))

    def drop(self, selector, *paths):
        """Drags files in from the desktop."""
        box = self.run("return arguments[0].getBoundingClientRect().toJSON()",
                       until(lambda: self.all(selector))[0])
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in "dragEnter", "dragOver", "drop":
            self.driver.execute_cdp_cmd("Input.dispatchDragEvent", {
                "type": kind, "x": box["left"] + 9, "y": box["top"] + 9, "data": data})

    @contextmanager
    def network(self, latency=0, upload=-1, offline=False):
        """In milliseconds, and bytes a second."""
        self.driver.set_network_conditions(offline=offline, latency=latency,
                                           download_throughput=-1, upload_throughput=upload)
        try:
            yield
        finally:
            self.driver.set_network_conditions(offline=False, latency=0, throughput=-1)

    def tab_to(self, text):
        """Reaches it by the Tab key, checks that its focus shows, and presses Enter."""
        for _ in range(MOST_TABS):
            webdriver.ActionChains(self.driver).send_keys(Keys.TAB).perform()
            focused = self.driver.switch_to.active_element
            if focused.text == text:
                assert focused.value_of_css_property("outline-style") == "solid"
                return focused.send_keys(Keys.ENTER)
        raise AssertionError(f"the Tab key does not reach {text}")

    def downloaded(self, name):
        path = self.downloads / name
        return until(lambda: path.exists() and path.read_text())

    def clipboard(self):
        self.driver.execute_cdp_cmd("Browser.setPermission", {
            "permission": {"name": "clipboard-read"}, "setting": "granted"})
        return self.run("return navigator.clipboard.readText()")

    def requests(self, path):
        entries = self.run("return performance.getEntriesByType('resource').map((e) => e.toJSON())")
        return [entry for entry in entries if path in entry["name"]]

    def emulate(self, theme, width, height=900):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def accessibility_faults(self):
        return self.run(f"{AUDIT}; return audit()")
