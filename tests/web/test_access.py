import json

from cloudir.settings.labelling import AnnotationSettings


def test_a_link_signs_in_until_it_is_replaced_or_revoked(lab, cloudir, home):
    def new_link(name):
        address, _, token = cloudir("annotator", "add", name).out.strip().partition("#")
        assert address == "http://127.0.0.1:8750/sign-in"
        client = lab.client()
        cookie = client.post("/api/sign-in", json={"token": token}).headers["set-cookie"]
        assert "HttpOnly" in cookie
        return client, token

    (old, _), (new, token) = new_link("Annotator É"), new_link("annotator é")
    assert [each.get("/annotate").status_code for each in (old, new)] == [401, 200]
    files = (path for path in home.rglob("*") if path.is_file())
    assert not any(token.encode() in path.read_bytes() for path in files)

    assert cloudir("annotator", "revoke", "annotator é").code == 0
    assert new.get("/annotate").status_code == 401
    assert "revoked" in new.post("/api/sign-in", json={"token": token}).text
    [listed] = json.loads(cloudir("annotator", "list", "--format", "json").out)
    assert (listed["name"], listed["active"]) == ("Annotator É", False)
    assert "Did you mean Annotator É?" in cloudir("annotator", "revoke", "Annotator E").err
    assert cloudir("annotator", "add", "a + b").code == 2


def test_nothing_is_shown_to_or_taken_from_a_stranger_or_another_site(lab):
    [a] = lab.seats("a")
    a.open()
    stranger = lab.client()
    for page in "annotate", "adjudicate", "review", "agreement":
        reply = stranger.get(f"/{page}")
        assert (reply.status_code, "Uploads" in reply.text) == (401, False)
    actions = [f"assignments/{a.assignment}/{each}" for each in ("draft", "label", "skip")]
    for path in (f"/api/{each}" for each in (*actions, "undo/annotate", "sign-out")):
        assert stranger.post(path, json={}).status_code == 401
        for headers in {"X-CSRF-Token": "guess"}, {"Origin": "http://elsewhere.example"}:
            assert a.client.post(path, json={}, headers=headers).status_code == 403
    for host in "elsewhere.example", "127.0.0.1.elsewhere.example:8750", "[":
        reply = a.client.get("/annotate", headers={"Host": host})
        assert (reply.status_code, "set url" in reply.text) == (400, True)
    assert a.send("label").status_code == 200


def test_the_app_is_on_loopback_unless_it_is_given_an_address(open_lab):
    assert AnnotationSettings().host == "127.0.0.1"
    assert AnnotationSettings(host="::1").address == "http://[::1]:8750"
    lab = open_lab(url='"https://labels.lab.example"')
    assert lab.client().get("/sign-in", headers={"Host": "labels.lab.example"}).status_code == 200


def test_the_site_is_served_once_it_exists_and_only_it_may_style_inline(lab, home):
    client = lab.client()
    assert "after the first refresh" in client.get("/site/").text
    (home / "site").mkdir()
    (home / "site" / "index.html").write_text("The leaderboard")
    site, page = client.get("/site/"), client.get("/sign-in")
    assert site.text == "The leaderboard"
    assert site.headers["content-security-policy"] == page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert client.get("/site/%2e%2e/cloudir.toml").status_code == 404


def test_a_cookie_ends_at_sign_out_and_the_link_and_other_sign_ins_go_on(lab):
    [a] = lab.seats("a")
    elsewhere = lab.client()
    elsewhere.post("/api/sign-in", json={"token": a.token})
    cookie = a.client.cookies["cloudir-8750"]
    a.open()
    a.client.post("/api/sign-out", json={}).raise_for_status()
    for refused in cookie, a.token:
        reply = lab.client().get("/annotate", headers={"Cookie": f"cloudir-8750={refused}"})
        assert reply.status_code == 401
    assert elsewhere.get("/annotate").status_code == 200
    assert lab.client().post("/api/sign-in", json={"token": a.token}).status_code == 200
