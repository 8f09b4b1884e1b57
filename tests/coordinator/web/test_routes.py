from urllib.parse import quote

import pytest

from foglasso.monitor.schema import result_schema
from foglasso.result import Result
from foglasso_coordinator.web import journal, overview
from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.watched import AWKWARD, WatchedRig, awkward_fleet, document, fetch, scrape


@pytest.fixture
def rig():
    rig = WatchedRig()
    with rig.served() as rig.url:
        yield rig


def test_before_a_result_it_is_healthy_and_says_what_is_awaited(rig):
    rig.sense(15)
    assert fetch(rig.url + "healthz").status == 200
    assert document(rig.url + "results") == {"default": None}
    response = fetch(rig.url + "results/default")
    assert (response.status, response.text) == (404, f"no result yet: {rig.waiting}\n")
    samples = scrape(rig.url)
    assert samples["waiting", "default"] == 1
    assert ("certified", "default") not in samples


def test_it_is_unhealthy_while_the_broker_is_away(rig):
    rig.cut(COORDINATOR)
    response = fetch(rig.url + "healthz")
    assert (response.status, response.text) == (503, "not connected to the broker\n")
    assert scrape(rig.url)["connected",] == 0
    rig.mend(COORDINATOR)
    assert fetch(rig.url + "healthz").status == 200


def test_the_served_result_is_the_lasso_with_a_fresher_score(rig):
    rig.sense(135)
    result = Result.model_validate(document(rig.url + "results/default"))
    rig.assert_is_the_lasso(result)
    assert result.selected == rig.result.selected
    assert result.r2.later_rows > rig.result.r2.later_rows
    assert result.traffic.uplink_bytes > rig.result.traffic.uplink_bytes
    assert fetch(rig.url + "results/other").status == 404
    assert fetch(rig.url + "result.schema.json").text == result_schema()


def test_metrics_agree_with_what_was_published(rig):
    rig.sense(125)
    rig.hear("east", "east/junk", b"\xff\xfe")
    rig.stop("north")
    rig.sense(3)
    rig.run(0.1)
    samples, result = scrape(rig.url), document(rig.url + "results/default")
    weights = {key[1:3]: value for key, value in samples.items() if key[0] == "weight"}
    assert weights == {(p.channel, p.gateway): p.weight for p in rig.result.selected}
    assert samples["selections_total", "default"] == len(rig.results()) == 2
    assert samples["predicted", "default"] == rig.predictions()[-1].predicted
    assert samples["r2_later", "default"] == result["r2"]["later"]
    assert samples["uplink_bytes_total",] == result["traffic"]["uplink_bytes"]
    assert (samples["gateway_online", "east"], samples["gateway_online", "north"]) == (1, 0)
    assert samples["gateway_channels", "east"] == rig.status("east")["channels"]
    (reason,) = rig.status("east")["skipped"]
    assert samples["gateway_skipped_total", "east", reason] == 1


def test_names_stay_text_in_metrics_and_addresses():
    fleet, gateway, job, target = awkward_fleet()
    with fleet.served() as url:
        weights = {key[1:] for key in scrape(url) if key[0] == "weight"}
        assert document(f"{url}results/{quote(job)}")["target"] == target
    assert weights == {(f"t:{name}", gateway, job) for name in AWKWARD}


def test_a_change_names_the_channels_that_came_and_went(rig):
    rig.sense(125)
    before = {pick.channel for pick in rig.result.selected}
    rig.plant.rewire()
    rig.sense_until(lambda: {pick.channel for pick in rig.result.selected} != before)
    after = {pick.channel for pick in rig.result.selected}
    first, *_, last = changes = document(rig.url + "overview")["job"]["changes"]
    assert len(changes) == len(rig.results()) < len(rig.published["results"])
    assert (first["kept"], last["kept"]) == (None, len(before & after))
    assert {name for _, name in last["added"]} == after - before
    assert {name for _, name in last["dropped"]} == before - after


def test_only_the_recent_past_is_kept(monkeypatch):
    monkeypatch.setattr(journal, "ROWS", 30)
    monkeypatch.setattr(journal, "CHANGES", 3)
    rig = WatchedRig(every=10)
    rig.sense(100)
    record = rig.journal.records["default"]
    latest = [(p.time.timestamp(), p.predicted, p.measured) for p in rig.predictions()[-30:]]
    assert list(record.points) == latest
    assert [change.time for change in record.changes] == [r.window.end for r in rig.results()[-3:]]


def test_the_chart_never_runs_backwards_when_the_clock_does(rig):
    rig.sense(60)
    record, earlier = rig.journal.records["default"], rig.predictions()[5]
    record.predicted(earlier)
    assert [point.time for point in record.points] == [
        prediction.time.timestamp() for prediction in rig.predictions()[:6]
    ]


def test_a_long_list_of_gateways_keeps_those_in_trouble(rig, monkeypatch):
    monkeypatch.setattr(overview, "LISTED", 3)
    rig.start("yard", skew=90)
    rig.stop("west")
    rig.gateway("north").problem = "cannot reach the sensors"
    rig.sense(5)
    fleet = document(rig.url + "overview")["fleet"]
    assert (fleet["known"], fleet["online"]) == (4, 3)
    assert [gateway["name"] for gateway in fleet["listed"]] == ["west", "north", "yard"]


@pytest.mark.parametrize("query", ["job=gone", "job=%ff", "job=", "job"])
def test_an_unknown_job_shows_the_first(rig, query):
    assert document(f"{rig.url}overview?{query}")["job"]["name"] == "default"


@pytest.mark.parametrize("path", ["../routes.py", "..%2Froutes.py", "..", "%00", "none.js"])
def test_only_the_page_is_served_from_disk(rig, path):
    assert fetch(f"{rig.url}static/{path}").status in (403, 404)
