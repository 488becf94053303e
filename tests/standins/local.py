"""An OpenAI-compatible vision endpoint. Its one step is `critic`."""

import json

from tests.standins.server import StandIn, error
from tests.standins.verdicts import opinion


class LocalModel(StandIn):
    routes = (("POST", "/v1/chat/completions", "critic", "_chat"),)

    @property
    def settings(self):
        return {"url": f"{self.url}/v1", "model": "eye"}

    def _chat(self, call, text=None, finish="stop", **changes):
        if call.json["model"] != "eye":
            return error(404, message=f"model '{call.json['model']}' not found")
        schema = call.json["response_format"]["json_schema"]["schema"]
        content = json.dumps(opinion(schema, changes)) if text is None else text
        return {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish}]}
