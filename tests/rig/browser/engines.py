"""Starting each browser under WebDriver, with nothing downloaded and nothing reported."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver

# The programs that each engine needs on the PATH.
PROGRAMS = {
    "chromium": ("chromium", "chromedriver"),
    "firefox": ("firefox-esr", "geckodriver"),
    "webkit": ("WebKitWebDriver", "Xvfb"),
}
CHROMIUM_ARGUMENTS = (
    "--headless",
    "--no-sandbox",  # CI runs as root.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-smooth-scrolling",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND",
    "--enable-features=BackForwardCache",
    # Each new window would otherwise start more processes, for pages that no test opens.
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
)
FIREFOX_PREFERENCES = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,  # Names under .localhost need no lookup.
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "general.smoothScroll": False,
    "fission.autostart": False,  # With one process for all sites, a test need not wait for a new one.
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
}

os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")


@contextmanager
def running(engine: str, paths: list[str], folder: Path) -> Iterator[WebDriver]:
    """`paths` are those of the engine's PROGRAMS. All that the browser writes goes in `folder`."""
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment |= {
        name: str(folder) for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
    }
    with ExitStack() as stack:
        if engine == "chromium":
            driver = _chromium(*paths, environment)
        elif engine == "firefox":
            driver = _firefox(*paths, environment)
        else:
            driver_path, xvfb = paths
            # Its toolbar would keep a window wider than a phone.
            (folder / "gtk-3.0").mkdir()
            (folder / "gtk-3.0/gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0; border: 0; }")
            driver = _webkit(driver_path, {**environment, "DISPLAY": stack.enter_context(_display(xvfb))})
        stack.callback(driver.quit)
        driver.set_script_timeout(60)
        driver.command_executor.client_config.timeout = 90
        yield driver


def _prepared(options):
    # A tab does its own waiting, so that a test can act while a reply is held back.
    options.page_load_strategy = "none"
    return options


def _chromium(browser: str, driver: str, environment: dict[str, str]) -> WebDriver:
    options = _prepared(webdriver.ChromeOptions())
    options.binary_location = browser
    for argument in CHROMIUM_ARGUMENTS:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(driver, env=environment))


def _firefox(browser: str, driver: str, environment: dict[str, str]) -> WebDriver:
    options = _prepared(webdriver.FirefoxOptions())
    options.binary_location = browser
    options.add_argument("--headless")
    options.enable_bidi = True  # Its windows cannot be as narrow as a phone, but BiDi can size the page.
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver, env=environment))


def _webkit(driver: str, environment: dict[str, str]) -> WebDriver:
    options = _prepared(webdriver.WebKitGTKOptions())
    options.add_argument("--automation")
    software = {
        "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        "WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1",
        "NO_AT_BRIDGE": "1",
    }
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver, env=environment | software))


@contextmanager
def _display(xvfb: str) -> Iterator[str]:
    """WebKitGTK has no headless mode. Xvfb picks a free display and prints its number."""
    command = [xvfb, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1100x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
