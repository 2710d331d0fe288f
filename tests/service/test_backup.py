import stat

from psycopg.conninfo import make_conninfo

from evenhand.service.database.access import open_database
from evenhand.service.database.connection import connect
from evenhand.settings import Settings
from tests import samples
from tests.server import Server, evenhand


def test_a_backup_moves_everything_to_a_database_of_your_own(api, server, vacancy, tmp_path):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    file = tmp_path / "a backup"
    assert evenhand("backup", file, data_dir=server.data_dir).returncode == 0
    api.vacancy()
    last_seen = api.items("/events", type="vacancy.created")[-1]["id"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "exists" in evenhand("backup", file, data_dir=server.data_dir).stderr
    assert "in use" in evenhand("restore", file, data_dir=server.data_dir).stderr

    with open_database(Settings(data_dir=tmp_path / "host", database_url=None)) as host:
        with connect(host.conninfo, autocommit=True) as connection:
            connection.execute("CREATE USER hr PASSWORD 'its own'")
            connection.execute("CREATE DATABASE hr OWNER hr")
            connection.execute("ALTER DATABASE hr SET timezone = 'Asia/Kolkata'")
        url = make_conninfo(host.conninfo, user="hr", password="its own", dbname="hr")
        cut_short = tmp_path / "cut short"
        cut_short.write_bytes(file.read_bytes()[:-2000])
        assert evenhand("restore", cut_short, database_url=url).returncode == 1

        restored = evenhand("restore", file, database_url=url)
        assert restored.returncode == 0, restored.stderr
        with Server(tmp_path, workers=0, database_url=url) as moved:
            there = moved.client(None)
            there.headers["Authorization"] = api.headers["Authorization"]
            assert there.get(f"/cvs/{cv['id']}").json() == cv
            assert there.get(f"/cvs/{cv['id']}/original").text == samples.ACCOUNTANT
            hits = there.post("/search", json={"vacancy_id": vacancy["id"], "limit": 200}).json()
            assert cv["id"] in [hit["cv_id"] for hit in hits["items"]]
            made = there.vacancy()
            [event] = there.items("/events", after=last_seen, type="vacancy.created")
            assert event["data"] == {"vacancy_id": made["id"]}

    assert evenhand("restore", file, data_dir=tmp_path / "new").returncode == 0
    assert "schema is current" in evenhand("doctor", data_dir=tmp_path / "new").stdout


def test_a_mistyped_folder_is_not_backed_up_as_if_it_were_empty(tmp_path):
    done = evenhand("backup", tmp_path, data_dir=tmp_path / "typo")
    assert "no database" in done.stderr
    assert list(tmp_path.iterdir()) == []
