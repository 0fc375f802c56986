"""A company's proxy and certificate authority."""

import asyncio
import os
import ssl
import subprocess

import pytest

from cloudir._environment import keep_off_the_proxy
from cloudir.settings.sources import CrawlSettings
from cloudir.sources.errors import CertificateError, ProxyError
from cloudir.sources.http_client import HttpClient


def get(url):
    async def one():
        client = HttpClient(CrawlSettings(), None)
        client.host(url).spacing = 0
        try:
            return (await client.get(url, {})).body
        finally:
            await client.aclose()

    return asyncio.run(one())


@pytest.fixture(autouse=True)
def no_company(monkeypatch):
    for name in {*os.environ, "no_proxy", "NO_PROXY"}:
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE", "_CERT_FILE")):
            monkeypatch.setenv(name, "")  # so that it is put back, or removed, afterwards
            monkeypatch.delenv(name)


def test_requests_go_through_the_proxy_and_its_password_is_never_shown(faulty, monkeypatch):
    proxy = faulty.address.replace("http://", "ann:secret@")
    monkeypatch.setenv("HTTP_PROXY", proxy)
    faulty.lay("http://vendor.example/feed", 200, "by proxy")
    assert get("http://vendor.example/feed") == "by proxy"
    assert "Proxy-Authorization" in faulty.log[-1].headers
    faulty.lay("vendor.example", 407)
    with pytest.raises(ProxyError, match="answered 407") as raised:
        get("http://vendor.example/feed")
    assert "secret" not in str(raised.value)


def test_this_machine_is_reached_without_the_proxy(faulty, monkeypatch):
    monkeypatch.setenv("http_proxy", faulty.address)
    monkeypatch.setenv("NO_PROXY", "wiki.example")
    keep_off_the_proxy()
    get(f"{faulty.address}/status.nimbrel.example/summary")
    assert faulty.log[-1].path.startswith("/")  # a proxy is sent the whole address
    assert os.environ["no_proxy"].startswith("wiki.example,")


def test_a_certificate_authority_is_trusted_once_it_is_named(faulty, tmp_path, monkeypatch):
    certificate, key = tmp_path / "company.pem", tmp_path / "key.pem"
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)

    def accept_with_tls():
        connection, address = faulty.socket.accept()
        return context.wrap_socket(connection, server_side=True), address

    monkeypatch.setattr(faulty, "get_request", accept_with_tls)
    url = f"{faulty.address}/status.nimbrel.example/summary".replace("http:", "https:")
    with pytest.raises(CertificateError, match="not trusted"):
        get(url)
    for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(variable, str(certificate))
        assert "See more" in get(url)
        monkeypatch.delenv(variable)
