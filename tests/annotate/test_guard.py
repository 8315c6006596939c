"""The server answers its own page, and nothing else."""

import http.client
import json
from urllib.parse import urlsplit

import pytest

from ssl_exp.annotate.guard import MOST_BYTES
from ssl_exp.annotate.server import PAGE, listen
from ssl_exp.errors import InputError


@pytest.fixture
def send(open_desk, link_to, clients):
    """A request to this test's own server. `{key}` and `{port}` are filled in."""
    link = urlsplit(link_to(open_desk(clients)))
    known = {"key": link.path.strip("/"), "port": link.port}

    def request(path, body=None, **headers):
        connection = http.client.HTTPConnection(link.hostname, link.port)
        headers = {name: value.format(**known) for name, value in headers.items()}
        headers["Content-Type"] = "application/json"
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path.format(**known), body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    return request


def answer_to_the_first_row(send):
    row = json.loads(send("/{key}/look", {"tab": "a"}).text)["card"]["row"]
    return {"tab": "a", "id": "1", "do": "answer", "row": row, "label": "yes"}


def test_nothing_is_served_without_the_key(send, stored):
    action = answer_to_the_first_row(send)
    for start in ("", "/wrong", "/{key}x", "/%C3%A9", "//{key}"):
        statuses = {send(f"{start}/{name}").status for name in ("", "main.js", "report.html")}
        assert statuses | {send(f"{start}/act", action).status} == {403}
    assert not stored()
    assert {send(f"/{{key}}/{path.name}").status for path in PAGE.iterdir()} == {200}
    assert send("/{key}").getheader("location").endswith("/")


def test_only_the_pages_own_files_are_served(send):
    names = ("../server.py", "%2e%2e/server.py", "docs", "openapi.json", "answers.csv")
    assert {send(f"/{{key}}/{name}").status for name in names} == {404}


def test_other_hosts_and_origins_are_refused(send, stored):
    action = answer_to_the_first_row(send)
    hosts = [{"Host": host} for host in ("example.test:{port}", "127.0.0.1:1", "127.0.0.1")]
    origins = [{"Origin": name} for name in ("http://example.test", "http://127.0.0.1:1", "null")]
    for headers in hosts + origins:
        assert send("/{key}/", **headers).status == 403
        assert send("/{key}/act", action, **headers).status == 403
    assert not stored()
    own = {"Host": "localhost:{port}", "Origin": "http://localhost:{port}"}
    assert send("/{key}/act", action, **own).status == 200
    assert stored() == {action["row"]: "yes"}


def test_requests_are_bounded_and_checked(send, stored):
    action = answer_to_the_first_row(send)
    assert send("/{key}/act", action | {"padding": "x" * MOST_BYTES}).status == 413
    assert send("/{key}/act", b"0\r\n\r\n", **{"Transfer-Encoding": "chunked"}).status == 411
    for wrong in ({"do": "other"}, {"row": "x"}, {"label": "x" * 3000}, {"label": "\ud800"}):
        assert send("/{key}/act", action | {"new_class": True} | wrong).status == 422
    assert send("/{key}/act", "{").status == 422
    for number, view in enumerate(("label", "review", "answers")):
        far = action | {"id": f"far {number}", "view": view, "row": 10**30, "opened": -1}
        assert "refused" in json.loads(send("/{key}/act", far).text)["outcome"]
    assert not stored()


def test_an_action_that_is_sent_twice_is_done_once(send, stored):
    first = answer_to_the_first_row(send)
    replies = [json.loads(send("/{key}/act", first).text) for _ in range(2)]
    assert replies[0] == replies[1]
    send("/{key}/act", first | {"id": "2", "row": replies[0]["card"]["row"]})
    for _ in range(2):
        send("/{key}/act", {"tab": "a", "id": "3", "do": "undo"})
    assert stored() == {first["row"]: "yes"}


def test_it_listens_on_loopback_and_names_a_port_that_is_taken():
    with listen(None) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=f"Port {port} is not free"):
            listen(port)
