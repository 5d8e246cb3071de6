import pytest
from needs import need_chromium


@pytest.fixture(scope="module")
def browser():
    program = need_chromium()
    from edge_bench.browser import open_browser

    with open_browser(program) as opened:
        yield opened


@pytest.fixture
def serve(browser, demo_field):
    """Start the app on a home, and return its server and a page. A request that leaves loopback fails the test."""
    from edge_bench.browser import Server, Window

    opened = []

    def start(home, person="", model="none"):
        server = Server(home, "--model", model, "--today", str(demo_field.facts.today))
        window = Window(browser, (720, 1100))
        opened.append((server, window))
        window.visit(server.url)
        if person:
            window.sign_in(person)
        return server, window

    yield start
    for server, window in opened:
        window.context.close()
        server.kill()
    for server, window in opened:
        assert window.strays == []
        assert "Traceback" not in server.log.read_text()
