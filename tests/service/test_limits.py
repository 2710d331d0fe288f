import socket

import pytest

from tests.server import Server


def status_without_sending_the_body(server, path, length, key):
    head = f"POST {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {key}\r\n"
    head += f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {length}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.settings["port"]), timeout=60) as link:
        link.sendall(head.encode())
        return int(link.recv(100).split()[1])


@pytest.mark.parametrize("path", ["/v1/cvs", "/v1/cvs/bulk", "/v1/vacancies"])
def test_size_and_key_are_checked_before_the_body_is_read(server, path):
    assert status_without_sending_the_body(server, path, 10**9, server.key("admin")) == 413
    assert status_without_sending_the_body(server, path, 10**6, "eh_guess") == 401


def test_a_body_without_a_declared_length_is_cut_off(api):
    chunks = (b" " * 2**16 for _ in range(20))
    assert api.post("/vacancies", content=chunks).status_code == 413


def test_a_key_over_its_rate_waits_while_others_carry_on(tmp_path):
    with Server(tmp_path, workers=0, requests_per_minute=5) as server:
        busy = server.client("recruiter")
        answers = [busy.get("/vacancies") for _ in range(6)]

        assert [each.status_code for each in answers] == [200] * 5 + [429]
        assert 1 <= int(answers[-1].headers["Retry-After"]) <= 60
        key = server.key("recruiter")
        assert status_without_sending_the_body(server, "/v1/cvs", 10**6, key) == 429
        assert server.client().get("/vacancies").is_success
