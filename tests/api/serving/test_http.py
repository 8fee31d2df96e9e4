"""What a client of a running server sees."""

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from playwright.sync_api import expect, sync_playwright

JSON = {"content-type": "application/json"}
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def test_it_serves_the_first_recommender_on_loopback_and_says_where_the_state_is(server):
    assert server.client.get("/health").json()["strategy"] == "collaborative"
    assert server.url.host == "127.0.0.1"
    assert str(server.folder.resolve() / "shop.state.sqlite") in server.said


def test_a_list_leaves_out_what_the_user_has_or_disliked(server):
    answer = server.top("ann")
    assert answer["personal"]
    assert set(answer["items"]) == {"c", "y", "007", "+Bz/w+Rk=="}
    assert answer["scores"] == sorted(answer["scores"], reverse=True)
    assert server.top("ann", n=2)["items"] == answer["items"][:2]


def test_unknown_and_cold_users_get_the_most_popular_items(server):
    unknown, cold = server.top("nobody"), server.top("eve")
    assert (unknown["personal"], cold["personal"]) == (False, False)
    assert cold["items"] == [item for item in unknown["items"] if item != "a"]


def test_a_new_user_gets_a_personal_list_straight_after_posting(server):
    answer = server.post("newcomer", "007")
    assert (answer.status_code, answer.json()["adopted"]) == (201, True)
    after = server.top("newcomer")
    assert after["personal"]
    assert "007" not in after["items"]
    assert set(after["items"][:2]) == {"x", "y"}


def test_a_low_rating_is_no_adoption_but_takes_the_item_off_the_list(server):
    assert server.post("critic", "a", rating=3, time="2024-01-31").json()["adopted"] is False
    after = server.top("critic")
    assert not after["personal"]
    assert "a" not in after["items"]


def test_ids_are_text(server):
    unescaped = server.client.get("/users/+FGt/lV+qz18=/recommendations").json()
    assert unescaped == server.top("+FGt/lV+qz18=")
    assert unescaped["personal"]
    for user in "/a//b+=", "50%25 ?#", "NA", "李", "x/recommendations":
        server.post(user, "+Bz/w+Rk==").raise_for_status()
        assert "+Bz/w+Rk==" not in server.top(user)["items"]
    assert server.post(12, "b").json()["user"] == "12"
    assert "b" in server.top("012")["items"]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ('{"user": "u", "item": 7}', "item: '7' is not in the data"),
        ('{"user": "u"}', "item: Field required"),
        ('{"user": " ", "item": "a"}', "user: An id cannot be blank"),
        ('{"user": "a\\nb", "item": "a"}', "user: An id cannot"),
        ('{"user": "\\ud800", "item": "a"}', "user: "),
        ('{"user": "u", "item": "\\ud800"}', "item: "),
        ('{"user": "u", "item": "a", "\\ud800": 1}', ": "),
        ('{"user": true, "item": "a"}', "user: "),
        ('{"user": "u", "item": "a", "stars": 1}', "stars: Extra"),
        ('{"user": "u", "item": "a", "rating": NaN}', "rating: Input should be a finite"),
        ('{"user": "u", "item": "a", "rating": true}', "rating: "),
        ('{"user": "u", "item": "a", "rating": 50}', "rating: It must be from 0 to 5"),
        ('{"user": "u", "item": "a", "time": "May"}', "time: Write a number, or a date"),
        ('{"user": "u", "item": "a", "time": 1700000000000}', "time: This is in the future"),
        ('{"user": "u", "item": "a", "time": 20240131}', "time: This is in the future"),
        ('{"user": "u", "item": "a", "time": -1e300}', "time: "),
        ('{"user": ', "body: JSON"),
        ("[]", "body: "),
    ],
)
def test_a_bad_post_gets_one_sentence_and_changes_nothing(server, body, complaint):
    before = server.posted()
    answer = server.client.post("/interactions", content=body, headers=JSON)
    assert answer.status_code == 422
    assert complaint in answer.json()["detail"]
    assert server.posted() == before


@pytest.mark.parametrize("n", ["0", "101", "ten"])
def test_the_length_is_bounded(server, n):
    answer = server.client.get("/users/ann/recommendations", params={"n": n})
    assert (answer.status_code, answer.json()["detail"][:2]) == (422, "n:")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 415),
        ({"content-type": "text/plain; application/json"}, 415),
        ({"content-type": "application/x-www-form-urlencoded"}, 415),
        (JSON | {"origin": "https://shop.example"}, 403),
        (JSON | {"origin": "http://127.0.0.1:1"}, 403),
        (JSON | {"origin": "null"}, 403),
        (JSON | {"host": "localhost.shop.example", "origin": "http://localhost.shop.example"}, 403),
    ],
)
def test_what_a_web_page_could_post_is_refused(server, headers, status):
    before = server.posted()
    body = '{"user": "u", "item": "a"}'
    assert server.client.post("/interactions", content=body, headers=headers).status_code == status
    assert server.posted() == before


def test_a_web_page_cannot_read(server):
    path = "/users/ann/recommendations"
    assert server.client.get(path, headers={"host": "shop.example"}).status_code == 403
    answer = server.client.get(path, headers={"host": f"localhost:{server.url.port}"})
    assert answer.status_code == 200
    assert "access-control-allow-origin" not in answer.headers


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(("padding", "status"), [(16_000, 201), (17_000, 413), (2_000_000, 413)])
def test_the_body_is_bounded(server, is_chunked, padding, status):
    parts = [b'{"user": "padded",', b" " * padding, b'"item": "b"}']
    body = iter(parts) if is_chunked else b"".join(parts)
    assert server.client.post("/interactions", content=body, headers=JSON).status_code == status


def test_an_endless_header_is_cut_off(server):
    with socket.create_connection((server.url.host, server.url.port), timeout=60) as line:
        answer = b""
        with suppress(ConnectionError):
            line.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\nX: " + b"x" * 1_000_000)
            line.sendall(b"\r\n\r\n")
            answer = line.recv(100)
    assert b"200 OK" not in answer
    assert server.client.get("/health").status_code == 200


def test_each_post_of_a_burst_shows_in_its_users_next_list(server):
    def post_and_read(number):
        server.post(f"crowd {number}", "a").raise_for_status()
        return server.top(f"crowd {number}")

    before = server.posted()
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(post_and_read, range(60)))
    assert [answer["user"] for answer in answers] == [f"crowd {number}" for number in range(60)]
    assert all(answer["personal"] and "a" not in answer["items"] for answer in answers)
    assert server.posted() == before + 60


@pytest.mark.slow
@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
def test_the_openapi_page_posts_and_loads_nothing_from_elsewhere(server):
    complaints, is_root = [], hasattr(os, "geteuid") and os.geteuid() == 0

    def only_ours(route):
        if route.request.url.startswith(f"{server.url}/"):
            return route.continue_()
        complaints.append(route.request.url)
        return route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not is_root)
        page = browser.new_page()
        page.route("**", only_ours)
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"{server.url}/docs")
        page.click(".opblock-post .opblock-summary")
        page.click(".try-out__btn")
        page.fill("textarea", '{"user": "visitor", "item": "c"}')
        page.click(".execute")
        expect(page.locator(".live-responses-table")).to_contain_text("201", timeout=60_000)
    assert complaints == []
    assert "c" not in server.top("visitor")["items"]
