"""Tiny random language models, a scripted server, and text to try them on."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast

TEXTS = [
    "The ferry left early, so we waited on the pier until noon.",
    "honestly i dunno why the kettle keeps tripping the fuse lol",
    "Whereas the tenant has paid in full, the deposit shall be returned forthwith, and without any deduction at all.",
    "Rain again!!! My poor tomatoes are DROWNING out there...",
    "She counted the coins twice; then, frowning, she counted them a third time.",
    "Meeting moved to room four. Bring the blue folder.",
    "Il pleuvait déjà quand le train est entré en gare.",
    "A heron stood in the ditch and would not be hurried by anyone.",
]
TEMPLATE = (
    "<s>{% for m in messages %}<turn>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)
SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 2048}
GATED = SHAPE | {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8}
ARCHITECTURES = {
    "llama": GATED,
    "gemma3_text": GATED
    | {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"], "final_logit_softcapping": 2.0},
    "mistral": GATED | {"sliding_window": 24},
    "gpt2": SHAPE,
    "gpt_neox": SHAPE | {"intermediate_size": 48},
}
OTHER_PACKED = {"qwen2": GATED, "qwen3": GATED | {"head_dim": 16}}
FACTORS = {"short_factor": [1.0] * 4, "long_factor": [4.0] * 4, "original_max_position_embeddings": 64}
LONG_ROPE = {"head_dim": 8, "rope_parameters": {"rope_type": "longrope", "rope_theta": 1e4, "factor": 8.0, **FACTORS}}


def save_model(folder, architecture="llama", seed=0, **settings):
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=500,
        special_tokens=["<s>", "</s>", "<turn>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([*TEXTS, *["Neutral text: Styled text:\n\n"] * 9], trainer)
    backend.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<s>", eos_token="</s>", chat_template=TEMPLATE
    )
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": None}
    torch.manual_seed(seed)
    shape = (ARCHITECTURES | OTHER_PACKED)[architecture] | settings
    config = AutoConfig.for_model(architecture, **shape, **ids, initializer_range=0.2)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def completion(text, reason="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]}


def asked_text(body):
    return body["messages"][-1]["content"].split("\n", 1)[-1]


def backwards(body):
    """A rewrite with no fault."""
    return completion(" ".join(reversed(asked_text(body).lower().split())))


@contextmanager
def serving(respond):
    """Yield an address on loopback and the requests so far. `respond` gives a status, a body and perhaps headers."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(body | {"path": self.path, "authorization": self.headers["Authorization"]})
            if (response := respond(body)) is None:
                return
            status, content, *headers = response
            if callable(content):  # it writes the whole response itself
                with suppress(OSError):
                    content(self.wfile)
                return
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in [("Content-Length", len(data)), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def echoing(folder):
    """A `respond` that scores with this model, in the form of vLLM's completions with `echo` and `logprobs`."""
    network, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)

    @torch.no_grad()
    def respond(body):
        assert body["echo"] and body["logprobs"] is not None and body["max_tokens"] == 1
        table = network(torch.tensor([body["prompt"]])).logits[0].log_softmax(1)
        ids = [*body["prompt"], table[-1].argmax().item()]
        values = [None, *table[range(len(table)), ids[1:]].tolist()]
        logprobs = {"tokens": [tokenizer.decode([n]) for n in ids], "token_logprobs": values}
        return 200, {"choices": [{"text": tokenizer.decode(ids), "logprobs": logprobs, "finish_reason": "length"}]}

    return respond
