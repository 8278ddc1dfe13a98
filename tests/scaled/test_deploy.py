"""The deployment files, checked without a container engine or a cluster."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from kubernetes_validate import validate

from deploy.processes import HOST, free_port, program
from kgaudit.common.settings import Settings
from kgaudit.sampler.judging.endpoint import Endpoint
from kgaudit.server.app import PARTS
from kgaudit.server.running import DRAIN_SECONDS

DEPLOY = Path(__file__).parents[2] / "deploy"
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())
MANIFESTS = [each for name in KUSTOMIZATION["resources"] for each in yaml.safe_load_all((DEPLOY / name).read_text())]
SECRETS = ("KGAUDIT_ADMIN_TOKEN", "POSTGRES_PASSWORD", "NATS_PASSWORD")


def kind(name):
    return {manifest["metadata"]["name"]: manifest for manifest in MANIFESTS if manifest["kind"] == name}


def test_the_image_runs_as_a_plain_user_and_copies_what_there_is():
    text = (DEPLOY / "Dockerfile").read_text()
    assert int(re.search(r"^USER (\d+)", text.rpartition("\nFROM ")[2], re.MULTILINE)[1]) > 0
    copied = [name for line in re.findall(r"^COPY (?!--)(.*)", text, re.MULTILINE) for name in shlex.split(line)[:-1]]
    let_in = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    assert "services" in copied
    assert all((DEPLOY.parent / name).exists() and f"!{name}" in let_in for name in copied)


def test_compose_has_no_default_secret_and_publishes_only_the_gateway():
    text = (DEPLOY / "compose.yaml").read_text()
    services = yaml.safe_load(text)["services"]
    for secret in SECRETS:
        assert set(re.findall(rf"\$\{{{secret}(..)", text)) == {":?"}
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
    for name in PARTS:
        assert services[name]["command"][:2] == ["serve", name]
        judging = {field.validation_alias for field in Endpoint.model_fields.values() if name == "sampler"}
        others = services[name]["environment"].keys() - judging
        assert {key.removeprefix("KGAUDIT_").lower() for key in others} <= {*Settings.model_fields}
    assert all((DEPLOY / mount.split(":")[0]).is_file() for mount in services["gateway"]["volumes"])


@pytest.mark.scaled
@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
@pytest.mark.parametrize("missing", [None, *SECRETS])
def test_compose_accepts_the_file_only_with_every_secret(missing):
    environment = {"PATH": os.environ["PATH"]} | {name: "0123abcd" for name in SECRETS if name != missing}
    command = ["docker-compose", "--env-file", os.devnull, "-f", DEPLOY / "compose.yaml", "config", "--format", "json"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if missing:
        assert (result.returncode != 0, missing in result.stderr) == (True, True)
    else:
        assert result.returncode == 0, result.stderr
        assert [json.loads(result.stdout)["services"][name]["deploy"]["replicas"] for name in PARTS] == [2, 2, 2]


def test_with_the_roles_file_no_service_connects_as_the_owner():
    services = yaml.safe_load((DEPLOY / "compose.roles.yaml").read_text())["services"]
    for name in PARTS:
        password = f"${{{name.upper()}_PASSWORD:?"
        assert f"//kgaudit_{name}:{password}" in services[name]["environment"]["KGAUDIT_DATABASE_URL"]
        assert any(f"kgaudit_{name} PASSWORD '{password}" in option for option in services["roles"]["command"])


def test_the_manifests_fit_the_kubernetes_schema():
    assert {DEPLOY / name for name in KUSTOMIZATION["resources"]} == set((DEPLOY / "kubernetes").iterdir())
    for manifest in MANIFESTS:
        validate(manifest, "1.32", strict=True)
    assert not kind("Secret")


@pytest.mark.parametrize("name", [*PARTS, "gateway"])
def test_each_deployment_is_replicated_probed_limited_and_unprivileged(name):
    deployment = kind("Deployment")[name]["spec"]
    pod = deployment["template"]["spec"]
    (container,) = pod["containers"]
    assert deployment["replicas"] >= 2
    assert kind("Service")[name]["spec"]["selector"] == deployment["template"]["metadata"]["labels"]
    assert {"livenessProbe", "readinessProbe"} <= container.keys()
    assert container["resources"]["limits"].keys() == container["resources"]["requests"].keys() == {"cpu", "memory"}
    assert pod["securityContext"]["runAsNonRoot"]
    pause = int(container["lifecycle"]["preStop"]["exec"]["command"][1])
    assert pod["terminationGracePeriodSeconds"] > pause + DRAIN_SECONDS


@pytest.mark.scaled
def test_nginx_accepts_the_kubernetes_site(tmp_path):
    site = (DEPLOY / "gateway" / "kubernetes.conf").read_text()
    for name in PARTS:
        site = site.replace(f"server {name}:{kind('Service')[name]['spec']['ports'][0]['port']};", f"server {HOST}:1;")
    assert site.count(HOST) == len(PARTS)
    (tmp_path / "site.conf").write_text(site)
    main = (DEPLOY / "gateway" / "nginx.conf").read_text().replace("listen 8080;", f"listen {HOST}:{free_port()};")
    (tmp_path / "nginx.conf").write_text(main)
    command = [program("nginx"), "-t", "-p", tmp_path, "-e", "stderr", "-c", tmp_path / "nginx.conf"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
