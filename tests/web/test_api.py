import io
import json
import os
import re
import signal
import socket

import httpx
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.libraries import shot, taken, write
from tests.support import HERE, blotches, eventually, fill, names, run


def id_of(client, name):
    return next(one["id"] for one in client.get("/api/pictures").json()["pictures"] if one["name"] == name)


def found(response):
    return [match["name"] for match in response.raise_for_status().json()["matches"]]


def test_a_search_by_id_or_upload_equals_pythons(client, indexed, examples):
    query, options = examples / "city/city-2.jpg", {"method": "cah:distance=chi2", "top": 7}
    by_id = client.get("/api/search", params={"id": id_of(client, query.name), **options})
    assert found(by_id) == names(indexed.search(query, **options))
    assert found(client.post("/api/search", content=query.read_bytes())) == names(indexed.search(query.read_bytes()))


def test_a_search_can_be_limited_to_a_folder(client):
    (forest,) = (one for one in client.get("/api/folders").json() if one["path"].endswith("forest"))
    for folder in forest.values():
        assert len(found(client.get("/api/search", params={"color": "green", "folder": folder}))) == 6


def test_every_route_needs_the_token(client):
    paths = client.get("/api/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"{\w+}", "1", path)) for path, methods in paths.items() for method in methods]
    assert len(routes) > 12
    for method, path in [*routes, ("get", "/"), ("get", "/page/x/main.js"), ("get", "/api/openapi.json")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert httpx.request(method, client.base_url.join(path), headers=headers).status_code == 401


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com:80"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
)
def test_foreign_hosts_and_origins_are_refused_even_with_the_token(client, header):
    assert client.get("/api/status", headers=header).status_code == 403


def test_it_listens_on_loopback_only(client):
    listening = [one for one in psutil.Process(client.process.pid).net_connections() if one.status == "LISTEN"]
    assert [one.laddr.ip for one in listening] == ["127.0.0.1"]


def test_only_the_served_folder_can_be_seen(serve, index, photos):
    index.update(photos, executor=HERE)
    outside = index.files(photos / "city")[0].id
    with serve(photos / "forest") as client:
        for path in (
            f"pictures/{outside}",
            f"pictures/{outside}/image",
            f"search?id={outside}",
            f"pictures?folder={photos}",
        ):
            assert client.get(f"/api/{path}").status_code == 404
        assert client.get(f"/page/{client.token}/%2e%2e/api.py").status_code == 404
        assert client.get("/api/search", params={"color": "red", "method": f"neural:model={photos}"}).status_code == 403
        assert len(found(client.get("/api/search?color=red"))) == 6


def test_a_large_upload_is_refused_before_it_is_sent(client):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=20) as connection:
        head = f"POST /api/search?token={client.token} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000001\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert client.post("/api/search", content=(bytes(10**6) for _ in range(101))).status_code == 413


values = st.sampled_from(
    ["", "0", "1", "-1", "9" * 30, "nan", "1e9", "1,1,9,9", "1,2", "red:7", "cah:sectors=0", "\0", "é", "../x"]
)
fields = st.sampled_from(
    [
        "id",
        "top",
        "like",
        "unlike",
        "color",
        "region",
        "method",
        "folder",
        "min_score",
        "side",
        "start",
        "level",
        "locate",
        "order",
    ]
)
routes = st.sampled_from(
    [
        "search",
        "copies",
        "histogram",
        "pictures",
        "pictures/1/image",
        "pictures/" + "9" * 30,
        "preview",
        "duplicates/trash",
        "review/decisions",
        "review/plan/1",
        "folders/x",
        "history/clearings/" + "9" * 30 + "/undo",
    ]
)


@settings(max_examples=300)
@given(
    routes,
    st.dictionaries(fields, values, max_size=3),
    st.sampled_from([None, b"", b"\xff\xd8\xff junk", b'{"group": 1}']),
)
def test_a_bad_request_gets_a_4xx_with_the_cause(client, route, parameters, body):
    response = client.request("GET" if body is None else "POST", f"/api/{route}", params=parameters, content=body)
    assert response.status_code == 200 or (400 <= response.status_code < 500 and response.json()["detail"])


def test_thumbnails_are_upright_jpegs_also_of_heic_and_raw(serve, data):
    with serve(data / "formats") as client:
        for name, size in {
            "arrow.heic": (300, 400),
            "canon_eos_6d.dng": (400, 267),
            "Landscape_6.jpg": (400, 267),
        }.items():
            thumbnail = Image.open(io.BytesIO(client.get(f"/api/pictures/{id_of(client, name)}/image").content))
            assert (thumbnail.format, thumbnail.size) == ("JPEG", size)


def test_changes_to_the_folder_are_picked_up_and_ctrl_c_stops_it(serve, folder):
    (first,) = fill(folder, 1)
    with serve(folder) as client:
        blotches(5).save(folder / os.fsdecode(b"caf\xe9.jpg"))
        first.unlink()
        eventually(lambda: [one["name"] for one in client.get("/api/pictures").json()["pictures"]] == ["caf\\xe9.jpg"])
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait(15) == 0


def test_only_the_others_of_a_shown_group_can_be_trashed(serve, photos):
    with serve(photos) as client:
        harbor, sunset = client.get("/api/duplicates").json()["groups"]

        def trash(group, **more):
            return client.post("/api/duplicates/trash", json={"group": group, **more})

        assert trash("made up").status_code == 404
        assert trash(harbor["id"], pictures=[harbor["keep"]["id"]]).status_code == 400
        assert trash(harbor["id"], picture=[harbor["others"][0]["id"]]).status_code == 422
        os.unlink(sunset["keep"]["path"])
        assert trash(sunset["id"]).json()["moved"] == []
        assert trash(harbor["id"]).json()["moved"] == [harbor["others"][0]["path"]]


def test_a_held_file_comes_with_its_reason_and_is_not_trashed(serve, folder):
    write(folder, {"a.jpg": shot(), "a.txt": b"cat", "b.jpg": shot(), "b.txt": b"dog"})
    with serve(folder) as client:
        (group,) = client.get("/api/duplicates").json()["groups"]
        reason = "has companions that the keeper lacks: b.txt"
        assert (group["spare"], group["held"]) == ([], {str(group["others"][0]["id"]): reason})
        answer = client.post("/api/duplicates/trash", json={"group": group["id"]}).json()
        assert answer == {"moved": [], "skipped": [{"path": str(folder / "b.jpg"), "reason": f"it {reason}"}]}


def test_the_command_line_shows_the_same_records(client, indexed, examples):
    query = examples / "city/city-1.jpg"
    for route in ("search", "copies"):
        printed = json.loads(run(route, query, "--json", "--index", indexed.path, "--no-update").out)
        assert client.get(f"/api/{route}", params={"id": id_of(client, query.name)}).json() == {"matches": printed}


def test_filters_and_earlier_results_select(serve, folder):
    write(folder, {"a.jpg": shot(exif=taken()), "b.jpg": shot(exif=taken("2011:01:01 00:00:00")), "c.jpg": shot()})
    with serve(folder) as client:
        dated = client.get("/api/search", params={"color": "blue", "taken": "2019.."})
        assert (found(dated), dated.json()["undated"]) == (["a.jpg"], 1)
        assert found(client.get("/api/search", params={"color": "blue", "among": id_of(client, "c.jpg")})) == ["c.jpg"]
        assert client.get("/api/pictures", params={"camera": "maker"}).json()["total"] == 2
        assert client.get("/api/duplicates", params={"min_side": 321}).json() == {"groups": []}
        assert client.get("/api/pictures", params={"taken": "soon"}).status_code == 400
