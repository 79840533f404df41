"""A stand-in for Prolific on loopback: its keys, its submissions and its completion page."""

import json
import secrets
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

STUDY, WORKSPACE, TOKEN = "5" * 24, "a" * 24, "mock-api-token"


@cache
def key(_name="prolific"):
    return rsa.generate_private_key(65537, 2048)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.reply(self.path, self.headers["Authorization"])
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class MockProlific(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.submissions, self.down = {}, False

    def reply(self, path, authorization):
        if self.down:
            return 503, {}
        if path == "/.well-known/study/jwks.json":
            public = jwt.algorithms.RSAAlgorithm.to_jwk(key().public_key(), as_dict=True)
            return 200, {"keys": [public | {"kid": "one", "alg": "RS256", "use": "sig"}]}
        if not path.startswith("/api/v1/submissions/"):
            return 200, "Submitted"
        if authorization != f"Token {TOKEN}":
            return 401, {}
        if "?" in path:
            return self.listed(dict(parse_qsl(path.split("?")[1])))
        found = self.submissions.get(path.split("/")[-2])
        return (200, found) if found else (404, {})

    def listed(self, query):
        """Two to a page, however many are asked for."""
        ours = [each for each in self.submissions.values() if each["study_id"] == query["study"]]
        page = ours[2 * (int(query["page"]) - 1) :][:2]
        results = [{"participant_id": each["participant"], "status": each["status"]} for each in page]
        return (200, {"results": results}) if page or query["page"] == "1" else (404, {})

    def send(self, participant, study=STUDY, status="ACTIVE"):
        """Begin a submission, and give the query with which its participant arrives."""
        submission = secrets.token_hex(12)
        self.submissions[submission] = {"participant": participant, "study_id": study, "status": status}
        return {"PROLIFIC_PID": participant, "STUDY_ID": study, "SESSION_ID": submission}

    def sign(self, query, workspace=WORKSPACE, signer=None, **changes):
        claims = {
            "iss": "https://www.prolific.com",
            "aud": "http://testserver/study/",
            "sub": query["SESSION_ID"],
            "exp": int(time.time()) + 120,
            "prolific": query | {"workspace_id": workspace},
        }
        token = jwt.encode(claims | changes, jwt.Key.load(signer or key(), "RS256"), "RS256", {"kid": "one"})
        return query | {"prolific_token": token}


@pytest.fixture(name="mock")
def mock_prolific(settings):
    with MockProlific() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.PROLIFIC_API = server.url
        settings.PROLIFIC_COMPLETION_URL = server.url + "/submissions/complete?cc={code}"
        yield server
        server.shutdown()
