"""The guard, in front of a real server that each test module starts."""

import http.client
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from needs import need_app

from edge_copilot.cli import main

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    need_app()
    home = tmp_path_factory.mktemp("guarded")
    command = [sys.executable, "-m", "edge_copilot", "--home", home, "app", "--web", "--model", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield urlsplit(server.stdout.readline().strip())
        server.kill()


def get(url, path, **headers):
    connection = http.client.HTTPConnection(url.hostname, url.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


@pytest.fixture(scope="module")
def cookie(url):
    return get(url, f"/?{url.query}").getheader("set-cookie").split(";")[0]


def test_the_token_is_exchanged_for_a_cookie(url, cookie):
    exchange = get(url, f"/?{url.query}")
    assert url.hostname == "127.0.0.1"
    assert (exchange.status, exchange.getheader("location")) == (303, "/")
    assert "HttpOnly" in exchange.getheader("set-cookie") and "SameSite=strict" in exchange.getheader("set-cookie")
    page = get(url, "/", Cookie=cookie)
    assert page.status == 200
    assert page.getheader("content-security-policy").startswith("default-src 'self'")
    assert page.getheader("access-control-allow-origin") is None


@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=wrong", "/?token=%C3%A9", "/main.dart.js"])
def test_nothing_is_served_without_it(url, path):
    assert get(url, path).status == 403


def test_another_host_name_is_refused(url, cookie):
    assert get(url, "/", Cookie=cookie, Host=f"other.test:{url.port}").status == 403


def test_a_socket_needs_the_cookie_and_our_origin(url, cookie):
    own = f"http://{url.netloc}"
    assert get(url, "/ws", **UPGRADE, Cookie=cookie, Origin=own).status == 101
    assert get(url, "/ws", **UPGRADE, Origin=own).status == 403
    assert get(url, f"/ws?{url.query}", **UPGRADE, Origin=own).status == 403
    assert get(url, "/ws", **UPGRADE, Cookie=cookie).status == 403
    assert get(url, "/ws", **UPGRADE, Cookie=cookie, Origin="http://127.0.0.1:1").status == 403


def test_a_port_in_use_is_a_clear_error(capsys):
    need_app()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["app", "--web", "--model", "none", "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot be used" in capsys.readouterr().err


def test_the_browser_stands_in_where_no_window_opens(monkeypatch, tmp_path):
    need_app()
    from edge_ui import launch

    def offline(*_, **__):
        raise OSError("offline")

    served = []
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr("flet.run", offline)
    monkeypatch.setattr(launch, "_serve", lambda device, port, open_browser: served.append(port))
    launch.run(tmp_path, port=1234, model="none")
    assert served == [1234]
