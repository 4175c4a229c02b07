"""The compose files are safe as they stand, even where the network can reach a container."""

import subprocess
import sys
from pathlib import Path

import yaml
from tests import servers

from lgpsvm_worker.api_key import with_generated_key
from lgpsvm_worker.settings import Settings

BASE, POSTGRES = (
    yaml.safe_load((Path(__file__).parents[2] / name).read_text())
    for name in ("docker-compose.yml", "docker-compose.postgres.yml")
)
SERVICE = BASE["services"]["service"]


def test_the_service_gets_a_lasting_key_and_its_check_ignores_a_proxy(tmp_path):
    given = {name: value for name, value in SERVICE["environment"].items() if value}
    env = servers.environment() | given | {"LGPSVM_DATA_DIR": str(tmp_path)}
    del env["LGPSVM_BROKER_URL"]
    port = servers.free_port()
    with servers.Service([servers.LGPSVM, "serve", "--port", port], port, env=env) as service:
        assert service.http.get("/jobs").status_code == 401
        key = with_generated_key(Settings(data_dir=tmp_path, generate_key=True)).api_key
        assert f"The API key is {key.get_secret_value()} " in service.log()
        bearer = {"Authorization": f"Bearer {key.get_secret_value()}"}
        assert service.http.get("/jobs", headers=bearer).status_code == 200

        check = SERVICE["healthcheck"]["test"][-1].replace("8000", str(port))
        env |= {"http_proxy": f"{service.url}/", "no_proxy": "", "NO_PROXY": ""}
        assert subprocess.run([sys.executable, "-c", check], env=env).returncode == 0
    assert (tmp_path / "api-key").stat().st_mode & 0o077 == 0


def test_the_user_s_own_choice_comes_first(tmp_path):
    for choice in ({"api_key": "mine"}, {"listen_without_key": True}):
        settings = Settings(data_dir=tmp_path, generate_key=True, **choice)
        assert with_generated_key(settings) == settings
    assert not list(tmp_path.iterdir())


def test_redis_and_postgres_are_on_an_internal_network_alone():
    for server in (BASE["services"]["redis"], POSTGRES["services"]["postgres"]):
        assert [BASE["networks"][name] for name in server["networks"]] == [{"internal": True}]
