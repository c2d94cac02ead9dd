"""Loopback stand-ins for GitHub's comments and for a hosted model."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "token-of-the-workflow"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.extra_headers = {}
        status, reply = self.server.respond(self, json.loads(sent) if sent else None)
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in (self.extra_headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class GitHub(StandIn):
    """Pull request 7 of acme/tickets."""

    def __init__(self):
        self.comments = []
        self.read_only = False
        self.user = BOT
        self.token = TOKEN
        super().__init__()

    def add_comment(self, body, user):
        number = len(self.comments) + 1
        address = f"{self.url}/acme/tickets/pull/7#issuecomment-{number}"
        self.comments.append({"id": number, "body": body, "user": user, "html_url": address})
        return self.comments[-1]

    def page_of(self, items, request, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        if page * size < len(items):
            following = f"{urlsplit(request.path).path}?{urlencode(query | {'page': page + 1})}"
            request.extra_headers["Link"] = f'<{self.url}{following}>; rel="next"'
        return items[(page - 1) * size : page * size]

    def refusal(self, request, sent):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return 401, {"message": "Bad credentials"}
        if not request.headers["User-Agent"] or (sent and self.read_only):
            return FORBIDDEN
        if sent and len(sent.get("body", "")) > 65536:
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}
        return None

    def respond(self, request, sent):
        address = urlsplit(request.path)
        route = f"{request.command} {address.path.removeprefix('/repos/acme/tickets')}"
        if refusal := self.refusal(request, sent):
            return refusal
        if route == "GET /user":
            return FORBIDDEN if self.user["type"] == "Bot" else (200, self.user)
        if route == "POST /graphql":
            return 200, {"data": {"viewer": {"login": self.user["login"]}}}
        if route == "GET /issues/7/comments":
            return 200, self.page_of(self.comments, request, dict(parse_qsl(address.query)))
        if route == "POST /issues/7/comments":
            return 201, self.add_comment(sent["body"], self.user)
        if edit := re.fullmatch(r"PATCH /issues/comments/(\d+)", route):
            self.comments[int(edit[1]) - 1]["body"] = sent["body"]
            return 200, self.comments[int(edit[1]) - 1]
        return 404, {"message": "Not Found"}


class Model(StandIn):
    """Speaks OpenAI's protocol, and gives every text the same label."""

    def __init__(self):
        self.label = "billing"
        self.requests = []
        super().__init__()

    def respond(self, request, sent):
        self.requests.append(sent)
        verdict = {"label": self.label, "confidence": 1, "citations": [], "explanation": ""}
        message = {"role": "assistant", "content": json.dumps(verdict)}
        return 200, {"choices": [{"message": message, "finish_reason": "stop"}]}
