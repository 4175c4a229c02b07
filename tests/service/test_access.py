import re
import socket

import httpx
import pytest
from tests import servers
from tests.service.checks import detail, lgpsvm
from tests.service.cohort import QUICK, cohort

from lgpsvm_worker.settings import Settings


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with servers.service(tmp_path_factory.mktemp("keyed"), api_key="open sesame") as running:
        yield running


def test_every_route_with_data_needs_the_key(keyed):
    open_routes = set()
    with httpx.Client(base_url=keyed.url, trust_env=False) as stranger:
        for path, operations in stranger.get("/openapi.json").json()["paths"].items():
            for method in operations:
                url = path.format(id="0" * 32, part="train", name="a")
                for value in ("", "Bearer", "Bearer open", "Basic open sesame", b"Bearer \xff"):
                    answer = stranger.request(method, url, headers={"Authorization": value})
                    if answer.is_success:
                        open_routes.add(path)
                    else:
                        assert "key" in detail(answer, 401)
                        assert answer.headers["www-authenticate"] == "Bearer"
        assert open_routes == {"/health", "/example/{part}"}
        assert stranger.get("/health").json()["auth_required"] is True
        assert stranger.get("/").is_success
        assert stranger.get("/static/%2E%2E/app.py").status_code == 404


def test_space_around_the_key_is_no_part_of_it(keyed):
    assert keyed.http.get("/jobs", headers={"Authorization": "bearer  open sesame"}).is_success
    assert Settings(api_key="open sesame\r\n").api_key.get_secret_value() == "open sesame"


def test_the_key_is_checked_before_the_body_is_read(keyed):
    with socket.create_connection(("127.0.0.1", keyed.port), timeout=10) as connection:
        connection.sendall(b"POST /train HTTP/1.1\r\nHost: x\r\nContent-Length: 1000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


def test_with_the_key_any_host_name_works_and_the_only_model_needs_no_name(keyed):
    body, host = cohort(3).json(), {"Host": "classifier.example"}
    assert "no model yet" in detail(keyed.http.post("/predict", json=body, headers=host), 404)
    job = keyed.train(cohort().csv(), **QUICK)
    assert (
        keyed.http.post("/predict", json=body, headers=host).json()["model_id"] == job["model_id"]
    )
    assert "sesame" not in keyed.log()


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "[::1]:8000", "127.0.0.2:1"])
def test_without_a_key_loopback_names_are_answered(http, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert http.get("/jobs", headers=headers).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "[::1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_without_a_key_other_names_and_sites_are_refused(http, headers):
    assert detail(http.get("/jobs", headers=headers), 403)
    assert detail(http.post("/train", files=cohort().files(), headers=headers), 403)


def test_a_link_from_another_site_opens_the_page(http):
    assert http.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_without_a_key_it_will_not_listen_on_the_network(tmp_path):
    done = lgpsvm("serve", "--host", "0.0.0.0", "--port", 0, data_dir=tmp_path, api_key="")
    assert done.returncode == 1
    assert "LGPSVM_API_KEY" in done.stderr


@pytest.mark.parametrize("page", ["/", "/docs"])
def test_pages_load_only_local_assets_under_a_policy(http, page):
    answer = http.get(page)
    assert "default-src 'self'" in answer.headers["content-security-policy"]
    assets = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"', answer.text)
    assert len(assets) >= 2
    for asset in assets:
        assert "//" not in asset
        assert http.get(asset).status_code == 200


def test_answers_are_neither_sniffed_nor_cached(http):
    for path in ("/jobs", "/nowhere"):
        headers = http.get(path).headers
        assert (headers["x-content-type-options"], headers["cache-control"]) == (
            "nosniff",
            "no-store",
        )
