"""A model hub. The steps to script are `metadata` and `download`."""

import hashlib

from tests.standins.server import Reply, StandIn, error

_FILE = "/([^/]+/[^/]+)/resolve/[^/]+/(.+)"


class Hub(StandIn):
    routes = (("HEAD", _FILE, "metadata", "_file"), ("GET", _FILE, "download", "_file"))

    def __init__(self, files):
        """`files` are bytes by repository and name."""
        super().__init__()
        self.files = files

    def _file(self, call, repo, name):
        if (repo, name) not in self.files:
            return error(404)
        content = self.files[repo, name]
        headers = {"X-Repo-Commit": "0" * 40, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        return Reply(content, headers=headers)
