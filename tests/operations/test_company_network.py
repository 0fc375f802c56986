"""Alerts go out through a company's proxy, and trust its certificate authority."""

import os
import ssl
import subprocess

import httpx
import pytest
import requests

from cloudir._environment import share_certificate_authorities
from cloudir.errors import Problem
from cloudir.tasks.alerts import send_alerts
from tests.support.chat_server import ChatServer

BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
DOWN = Problem("source", "acme", "It answered 503.")


@pytest.fixture(autouse=True)
def no_company(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [*BUNDLES, "SSL_CERT_DIR", *(n for n in os.environ if "proxy" in n.lower())]:
        monkeypatch.setenv(name, "")  # so that it is put back, or removed, afterwards
        monkeypatch.delenv(name)


@pytest.mark.parametrize("variable", BUNDLES)
def test_any_of_the_usual_variables_serves_every_library(variable, tmp_path, monkeypatch):
    certificate, key = tmp_path / "company.pem", tmp_path / "key.pem"
    make = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    server = ChatServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = f"https://127.0.0.1:{server.server_port}/health"
    with server:
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE"):
            httpx.get(url)
        monkeypatch.setenv(variable, str(certificate))
        share_certificate_authorities()
        assert httpx.get(url).status_code == requests.get(url, timeout=10).status_code == 200
    for filled_in in {*BUNDLES[:2]} - {variable}:
        assert len(ssl.create_default_context(cafile=os.environ[filled_in]).get_ca_certs()) > 100


def test_an_alert_goes_through_the_proxy(home, configure, monkeypatch):
    configure('[alerts]\nwebhook = "http://alerts.example/hook"')
    with ChatServer(lambda body: (200, {})) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        assert send_alerts.fn(home, [DOWN]) == []
    assert proxy.paths == ["http://alerts.example/hook"]
