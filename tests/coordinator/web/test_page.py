"""The page, in a real browser."""

import shutil
from urllib.parse import urlsplit

import pytest

from foglasso.uplink.documents import GatewayStatus
from foglasso_simulator.plant import Plant
from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.watched import AWKWARD, WatchedRig, awkward_fleet, document

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=30_000)

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Fails its test if a script fails, the policy is broken, or another host is asked."""
    with browser.new_context() as context:
        page, faults, hosts = context.new_page(), [], set()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "ERR_CONNECTION" in m.text or faults.append(m.text))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield page
    assert (faults, hosts) == ([], {"127.0.0.1"})


@pytest.fixture(scope="module")
def settled():
    """The address of a fleet whose result has been tested by later rows."""
    rig = WatchedRig()
    rig.sense(125)
    with rig.served() as url:
        yield url


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_it_says_which_channels_matter_how_well_they_predict_and_what_was_saved(page, settled):
    result = document(settled + "results/default")
    page.goto(settled)
    expect(page.locator("h1")).to_have_text("5 of 59 channels were chosen to predict east/meter:kw")
    expect(page.locator(".proof")).to_contain_text("✓ Certified")
    picks = sorted(result["selected"], key=lambda pick: -abs(pick["weight"]))
    expect(page.locator("#channels td:first-child")).to_have_text([p["channel"] for p in picks])
    expect(page.locator("#channels .down")).to_have_count(sum(p["weight"] < 0 for p in picks))
    expect(page.locator("#accuracy .big")).to_have_text(f"{result['r2']['later']:.0%}")
    used, everything = (result["traffic"][key] for key in ("uplink_bytes", "baseline_bytes"))
    saved = f"{1 - used / everything:.0%}" if used < everything else "None yet"
    expect(page.locator("#saving .big")).to_contain_text(saved)


def test_the_chart_draws_every_row_and_reads_out_the_one_pointed_at(page, settled):
    points = document(settled + "overview")["job"]["points"]
    page.goto(settled)
    assert page.locator("path.predicted").get_attribute("d").count("L") == len(points) - 1
    measured = page.locator("#legend .measured strong")
    expect(measured).to_have_text(f"{points[-1][2]:g}")
    page.locator("#chart").hover(position={"x": 1, "y": 50})
    expect(measured).to_have_text(f"{points[0][2]:g}")


def test_it_fits_a_phone_and_follows_dark_mode(page, settled):
    def brightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, colour[4:-1].split(",")))

    page.set_viewport_size(PHONE)
    page.goto(settled)
    expect(page.locator("#chart svg")).to_be_visible()
    assert not overflows(page)
    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50


def test_it_shows_what_is_awaited_and_then_the_result_by_itself(page):
    rig = WatchedRig()
    rig.sense(15)
    with rig.served() as url:
        page.goto(url)
        expect(page.locator("[aria-current=step]")).to_contain_text(rig.waiting[1:])
        rows = rig.coordinator.jobs["default"].rows
        expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", str(rows))
        rig.sense_until(lambda: rig.result)
        expect(page.locator("#accuracy")).to_contain_text("New rows have yet to test them")
        expect(page.locator("#waiting")).to_be_hidden()
    with WatchedRig().served(urlsplit(url).port):
        expect(page.locator("#waiting")).to_be_visible()
        expect(page.locator("#accuracy")).to_be_hidden()


def test_it_says_when_the_broker_or_the_coordinator_has_gone_and_recovers(page):
    rig = WatchedRig()
    rig.sense(40)
    with rig.served() as url:
        page.goto(url)
        expect(page.locator("#link")).to_have_text("Live")
    expect(page.get_by_role("alert")).to_contain_text("The coordinator is not answering")
    expect(page.locator("#channels tbody tr")).to_have_count(5)
    rig.cut(COORDINATOR)
    with rig.served(urlsplit(url).port):
        expect(page.get_by_role("alert")).to_contain_text("not connected to its broker")
        rig.mend(COORDINATOR)
        expect(page.get_by_role("alert")).to_be_empty()


def test_each_job_has_a_tab(page):
    target = Plant(60, 3, 4).target
    jobs = {
        "rough": {"target": target, "mode": "pruned"},
        "none": {"target": target, "alpha": 1e6},
        "é & ?": {"target": "east/meter"},
    }
    rig = WatchedRig(jobs=jobs)
    rig.sense(50)
    with rig.served() as url:
        page.goto(url)
        page.get_by_role("link", name="rough").click()
        expect(page.locator(".proof")).to_contain_text("Not certified")
        page.get_by_role("link", name="none").click()
        expect(page.locator("h1")).to_contain_text("None of 59 channels")
        assert "NaN" not in page.locator("#chart").inner_html()
        page.get_by_role("link", name="é & ?").click()
        expect(page.locator("#waiting")).to_contain_text(f"the closest names are {target}")


def test_of_a_hundred_gateways_those_in_trouble_come_first(page):
    rig = WatchedRig()
    for i in range(97):
        problem = "cannot reach the sensors" if i == 50 else None
        status = GatewayStatus(state="online", boot=1, channels=i, problem=problem, skew=i / 4)
        rig.network.publish(status.to(rig.topics("status", f"g{i}")))
    rig.stop("west")
    rig.run(1)
    with rig.served() as url:
        page.goto(url)
        rows = page.locator("#gateways tbody tr")
        expect(rows.nth(0)).to_contain_text("westoffline")
        expect(rows.nth(1).locator("td")).to_have_text(
            ["g50cannot reach the sensors", "50", "+12.5 s", "0"]
        )
        page.get_by_role("button", name="Show 92 more").click()
        expect(rows).to_have_count(100)


def test_names_stay_text(page):
    fleet, gateway, _, target = awkward_fleet()
    status = GatewayStatus(
        state="online", boot=1, channels=0, problem=AWKWARD[0], skipped={AWKWARD[1]: 1}
    )
    fleet.network.publish(status.to(fleet.topics("status", "w" * 64)))
    fleet.run(1)
    page.set_viewport_size(PHONE)
    with fleet.served() as url:
        page.goto(url)
        expect(page.locator("h1")).to_contain_text(target)
        shown = page.locator("#channels .name").all_text_contents()
        assert set(shown) == {gateway, *(f"t:{name}" for name in AWKWARD)}
        expect(page.locator("#gateways")).to_contain_text(AWKWARD[0] + AWKWARD[1])
        assert page.locator("main :is(script, img, b, u)").count() == 0
        assert not overflows(page)
