"""The prompt that ships, and providers' faults: python3 providers_test.py [CLASS]"""

import json
import math
import sys
import unittest
from unittest import mock

from kinds import PROJECT, KindTest

sys.path.insert(0, str(PROJECT / "tests/action"))
from stand_ins import StandIn  # noqa: E402

CASES = [
    {
        "id": "a",
        "text": 'Zoë\'s "fee" {{text}}\n',
        "label": "billing",
        "plan": "pro",
        "split": "test",
    },
    {"id": "b", "text": "late parcel", "label": "delivery", "plan": "free", "split": "train"},
    {"id": "c", "text": "you fools", "label": "rude", "plan": "free", "split": "train"},
]
CHAT = [
    {"role": "system", "content": " Plan: {{plan}}\r\nbilling, delivery or rude?\n"},
    {"role": "user", "content": [{"type": "text", "text": 'As {"a": {"b": 1}}'}], "name": "x"},
    {"role": "assistant", "content": "Yes."},
    {"role": "user", "content": "<{{ text }}>"},
]
SCHEMA = {
    "type": "object",
    "properties": {"why": {"type": "string"}, "team": {"enum": ["billing", "delivery", "rude"]}},
}
VERDICT = json.dumps({"label": "billing", "confidence": 0.5, "citations": [], "explanation": ""})


def openai(content, reason="stop", logprobs=None, **message):
    choice = {
        "message": {"content": content} | message,
        "finish_reason": reason,
        "logprobs": logprobs,
    }
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}


def ollama(content, message=None, **rest):
    return 200, {"message": {"content": content} | (message or {}), "done": True} | rest


class Server(StandIn):
    def __init__(self):
        self.sent, self.requests, self.info = [], [], {}
        super().__init__()

    def respond(self, request, sent):
        if request.path in ("/api/show", "/api/tags"):
            return 200, {"model_info": self.info}
        self.sent.append(sent)
        self.requests.append(request)
        return self.answer(sent)


class ServerTest(KindTest):
    def setUp(self):
        super().setUp()
        self.server = Server()
        self.addCleanup(self.server.close)
        self.lines("c.jsonl", CASES)
        self.write("chat.json", json.dumps(CHAT))

    def spec(self, provider, settings):
        return f"{provider}:m,url={self.server.url},jobs=1,{settings}".rstrip(",")

    def ask(self, provider, settings, answer, *flags):
        self.server.answer = answer if callable(answer) else lambda _: answer
        self.server.sent.clear()
        return self.run_of(
            "eval", "c.jsonl", "-c", self.spec(provider, settings), "--no-cache", *flags
        )

    def unanswered(self, settings, answer):
        """The kind of error, and the requests that it took."""
        self.server.answer = answer
        self.server.sent.clear()
        (run,) = self.json("eval", "c.jsonl", "-c", self.spec("openai", settings), status=2)["runs"]
        return *run["errors_by_kind"], len(self.server.sent)

    def refused(self, settings):
        return self.refusal("eval", "c.jsonl", "-c", self.spec("openai", settings))


class Conversations(ServerTest):
    def test_a_chat_file_arrives_as_it_is(self):
        wanted = json.loads(json.dumps(CHAT))
        wanted[0]["content"] = " Plan: pro\r\nbilling, delivery or rude?\n"
        wanted[3]["content"] = f"<{CASES[0]['text']}>"
        claude = 200, {"content": [{"type": "text", "text": "billing"}], "stop_reason": "end_turn"}
        for provider, answer in (
            ("openai", openai("Billing.")),
            ("ollama", ollama('{"team": "billing"}')),
            ("claude", claude),
        ):
            self.assertEqual(
                self.ask(provider, "messages=chat.json", answer)["accuracy"]["value"], 1
            )
            (sent,) = self.server.sent
            system = [{"role": "system", "content": sent["system"]}] if provider == "claude" else []
            self.assertEqual(system + sent["messages"], wanted)
            self.assertFalse(sent.keys() & {"response_format", "format", "output_config"})

    def test_a_bad_reply_is_not_asked_again(self):
        self.assertEqual(
            self.unanswered("messages=chat.json", lambda _: openai("hm")), ("unknown_label", 1)
        )

    def test_shots_are_turns(self):
        self.write("s.json", json.dumps(SCHEMA))
        for settings, answer in ("", "rude"), ("schema=s.json", '{"team":"rude"}'):
            self.ask("openai", "messages=chat.json,shots=2," + settings, openai(answer))
            turns = self.server.sent[0]["messages"][3:]
            self.assertEqual([turn["role"] for turn in turns], ["user", "assistant"] * 2 + ["user"])
            self.assertEqual(
                turns[turns.index({"role": "user", "content": "<you fools>"}) + 1]["content"],
                answer,
            )

    def test_a_schema_is_sent_as_it_is(self):
        named = {"name": "route", "strict": False, "schema": SCHEMA}
        self.write("s.json", json.dumps({"type": "json_schema", "json_schema": named}))
        reply = '{"why": "rude", "team": "billing"}'
        self.assertEqual(
            self.ask("openai", "messages=chat.json,schema=s.json", openai(reply))["accuracy"][
                "value"
            ],
            1,
        )
        self.assertEqual(self.server.sent[0]["response_format"]["json_schema"], named)
        self.ask("ollama", "messages=chat.json,schema=s.json", ollama(reply))
        self.assertEqual(self.server.sent[0]["format"], SCHEMA)

    def test_the_label_is_read_from_a_call(self):
        tool = {"type": "function", "function": {"name": "route", "parameters": SCHEMA}}
        self.write("t.json", json.dumps([tool]))
        arguments = {"team": "billing"}
        calls = [{"function": {"name": "route", "arguments": json.dumps(arguments)}}]
        used = {
            "content": [
                {"type": "text", "text": "So:"},
                {"type": "tool_use", "name": "route", "input": arguments},
            ],
            "stop_reason": "tool_use",
        }
        for provider, answer, sent in [
            ("openai", openai(None, "tool_calls", tool_calls=calls), tool),
            (
                "ollama",
                ollama(
                    "", {"tool_calls": [{"function": {"name": "route", "arguments": arguments}}]}
                ),
                tool,
            ),
            ("claude", (200, used), {"name": "route", "input_schema": SCHEMA}),
        ]:
            self.assertEqual(
                self.ask(provider, "messages=chat.json,tools=t.json", answer)["accuracy"]["value"],
                1,
            )
            self.assertEqual(self.server.sent[0]["tools"], [sent])

    def test_a_tool_may_be_the_label_if_it_was_offered(self):
        answer = openai(None, tool_calls=[{"function": {"name": "billing", "arguments": "{}"}}])
        self.write("t.json", '[{"name": "billing"}, {"name": "rude"}]')
        self.assertEqual(
            self.ask("openai", "messages=chat.json,tools=t.json", answer)["accuracy"]["value"], 1
        )
        self.write("t.json", '{"name": "route"}')
        self.assertEqual(
            self.unanswered("messages=chat.json,tools=t.json", lambda _: answer), ("malformed", 1)
        )

    def test_a_reply_may_finish_the_last_message(self):
        self.write("chat.json", json.dumps([*CHAT, {"role": "assistant", "content": '{"team": "'}]))
        self.assertEqual(
            self.ask("openai", "messages=chat.json", openai('billing"}'))["accuracy"]["value"], 1
        )

    def test_what_would_go_out_unfilled_is_refused(self):
        self.assertIn("messages=FILE", self.refused("prompt=chat.json"))
        self.write("p.txt", "- role: user\n  content: '{{text}}'\n")
        self.assertIn("messages=FILE", self.refused("prompt=p.txt"))
        for syntax in "{% if a %}", "{{ text | upper }}", "{{#each a}}", "{{{text}}}", "{plan}":
            self.write("p.txt", "{{text}}\n" + syntax)
            self.assertIn("does not fill " + syntax, self.refused("prompt=p.txt"))
        self.assertEqual(self.server.sent, [])

    def test_a_label_that_the_prompt_forgets_is_named_first(self):
        for prompt, said in (
            ("Billing or delivery? {{text}}", "never mentions: rude"),
            ("Is it rude? {{text}}", ""),
        ):
            self.write("p.txt", prompt)
            self.assay("eval", "c.jsonl", "-c", self.spec("ollama", "prompt=p.txt"), "--dry-run")
            self.assertEqual(self.said[self.said.find("never") :].strip(), said)

    def test_labels_are_listed_in_another_order(self):
        for prompt in (
            "{{labels}}\n{{text}}",
            "1. billing: fees\n2. delivery\n3. **rude**\n{{text}}",
        ):
            self.write("p.txt", prompt)
            self.ask(
                "openai", "prompt=p.txt,reply=label", openai("rude"), "--perturb", "label-order"
            )
            plain, other = (
                [line[2:] for line in sent["messages"][0]["content"].split("\n")]
                for sent in self.server.sent
            )
            self.assertNotEqual(plain, other)
            self.assertCountEqual(plain, other)


class Faults(ServerTest):
    def test_gpt_oss_is_given_a_level(self):
        self.server.info = {"general.architecture": "gptoss"}
        for settings, level in ("", "low"), ("think=true", "medium"), ("think=high", "high"):
            run = self.ask(
                "ollama",
                settings,
                lambda sent: ollama(VERDICT if isinstance(sent["think"], str) else ""),
            )
            self.assertEqual((run["accuracy"]["value"], self.server.sent[0]["think"]), (1, level))

    def test_our_cap_is_raised_once_for_a_model_that_thinks(self):
        def thinker(sent):
            return openai(VERDICT) if sent["max_tokens"] > 2000 else openai("", "length")

        run = self.ask("openai", "", thinker, "--on", "train")
        self.assertEqual([sent["max_tokens"] for sent in self.server.sent], [1024, 4096, 4096])
        self.assertEqual(
            (run["errors"], run["usage"]["requests"], run["usage"]["output_tokens"]), (0, 3, 15)
        )
        self.assertEqual(self.unanswered("max_tokens=100", thinker), ("cut_off", 1))

    def test_ollamas_window_grows_with_the_cap(self):
        cut = ollama("", {"thinking": "hm"}, done_reason="length")
        run = self.ask(
            "ollama",
            "think=true",
            lambda sent: ollama(VERDICT) if sent["options"]["num_predict"] > 5000 else cut,
        )
        options = self.server.sent[-1]["options"]
        self.assertEqual((run["errors"], options["num_predict"]), (0, 16384))
        self.assertGreater(options["num_ctx"], 16384)

    def test_what_would_recur_is_the_cases_error_and_the_gate_can_judge(self):
        too_large = (
            429,
            {"error": {"message": "Request too large for m on tokens per min (TPM): Limit 30."}},
        )
        for provider, good, bad, kind in [
            ("ollama", ollama(VERDICT), ollama('{"label": "a a a', done=False), "cut_off"),
            ("openai", openai(VERDICT), too_large, "too_long"),
        ]:
            run = self.ask(
                provider,
                "",
                lambda sent, good=good, bad=bad: bad if "fools" in str(sent) else good,
                "--on",
                "train",
            )
            self.assertEqual(run["errors_by_kind"], {kind: 1})
            self.assertLessEqual(len(self.server.sent), 3)
            self.assay("gate", run["path"], "--max", "errors=1")

    def test_token_probabilities_are_the_replys_and_not_the_thinkings(self):
        tokens = [("maybe ", 1), ("billing", 0.1), (". ", 1), ("bill", 0.9), ("ing", 0.5)]
        chances = [{"token": token, "logprob": math.log(p)} for token, p in tokens]
        run = self.ask(
            "ollama",
            "reply=label,confidence=logprobs",
            ollama("billing", {"thinking": "maybe billing."}, logprobs=chances),
        )
        self.assertAlmostEqual(self.stored_rows(run)[0]["confidence"], 0.45)

    def test_a_403_for_logprobs_is_no_bad_key(self):
        self.server.answer = lambda _: (
            403,
            {"error": {"message": "You are not allowed to request logprobs from this model"}},
        )
        self.assertIn("confidence=vote", self.refused("confidence=logprobs"))
        self.assertEqual(len(self.server.sent), 1)

    def test_azures_address(self):
        self.server.answer = lambda _: openai(VERDICT)
        for tail in "", "/", "/chat/completions":
            url = f"{self.server.url}/openai/deployments/d{tail}?api-version=2024-10-21"
            with mock.patch.dict("os.environ", AZURE_KEY="0123456789abcdef"):
                self.assay(
                    "eval", "c.jsonl", "-c", f"openai:m,url={url},key_env=AZURE_KEY", "--no-cache"
                )
            request = self.server.requests.pop()
            self.assertEqual(
                request.path, "/openai/deployments/d/chat/completions?api-version=2024-10-21"
            )
            self.assertEqual(request.headers["api-key"], "0123456789abcdef")


if __name__ == "__main__":
    unittest.main()
