"""A small HTTP client that keeps cookies, for talking to a real server as a browser would."""

import json
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener


class Visitor:
    def __init__(self, url, tls=None):
        self.url = url
        self.cookies = CookieJar()
        self.opener = build_opener(
            HTTPCookieProcessor(self.cookies), ProxyHandler({}), HTTPSHandler(context=tls)
        )

    def open(self, path, body=None, headers=None):
        try:
            return self.opener.open(Request(urljoin(self.url, path), body, headers or {}), timeout=60)
        except HTTPError as error:
            return error

    def post(self, path, body, content_type):
        csrf = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        origin = urljoin(self.url, "/").rstrip("/")
        return self.open(path, body, {"X-CSRFToken": csrf, "Origin": origin, "Content-Type": content_type})

    def sign_in(self, link, name, password="a long password"):
        """Fill in a page that asks for a name and password. Returns whether it let them in."""
        self.open(link)
        form = urlencode({"name": name, "password": password}).encode()
        self.post(link, form, "application/x-www-form-urlencoded")
        return self.open("/api/ping/").status == 200

    def api(self, path, content=None):
        path = f"/api/{path}"
        response = (
            self.open(path)
            if content is None
            else self.post(path, json.dumps(content).encode(), "application/json")
        )
        body = response.read()
        assert response.status < 300, body
        return json.loads(body)
