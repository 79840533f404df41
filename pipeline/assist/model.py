"""SAM 2, through transformers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from PIL.Image import Image as Picture
from PIL.Image import Resampling

from pipeline.assist.messages import AssistRequest
from pipeline.assist.outlines import Logits
from pipeline.assist.windows import SIDE, Window

Embedding = list[torch.Tensor]

# ImageNet's, as in the model's training.
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def _pixel_by_pixel(_: object, given: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The transformer reads each pixel's channels together, and is far slower if they lie apart in memory."""
    grids = ("image_embeddings", "image_positional_embeddings")
    return given, named | {name: named[name].contiguous(memory_format=torch.channels_last) for name in grids}


class Model:
    def __init__(self, name: str, give_way: Callable[[], None]) -> None:
        """`give_way` is called between the encoder's layers, and may hold it up."""
        library: Any = transformers
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.network = library.Sam2Model.from_pretrained(name, dtype=torch.float32).to(self.device).eval()
        for layer in self.network.vision_encoder.modules():
            layer.register_forward_pre_hook(lambda *_: give_way())
        # The same for every click, yet worked out again for each.
        self.network.get_image_wide_positional_embeddings = cache(
            self.network.get_image_wide_positional_embeddings
        )
        # Not the prompt encoder: bfloat16 would move a click by pixels.
        self.network.mask_decoder.forward = self._quickly()(self.network.mask_decoder.forward)
        self.network.mask_decoder.transformer.register_forward_pre_hook(_pixel_by_pixel, with_kwargs=True)
        # Asking fixes this thread's number of cores, which is the encoder's. A click gets one, since
        # threads that wait for each other on a busy machine take several times as long.
        torch.get_num_threads()
        self.clicks = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,))

    @torch.inference_mode()
    def encode(self, picture: Picture) -> Embedding:
        pixels = np.asarray(picture.convert("RGB").resize((SIDE, SIDE), Resampling.BILINEAR), np.float32)
        batch = torch.from_numpy((pixels / 255 - MEAN) / DEVIATION).permute(2, 0, 1)[None].to(self.device)
        with self._quickly():
            levels = self.network.get_image_embeddings(batch)
        return [level.to("cpu", torch.float16) for level in levels]

    def predict(
        self, embedding: Embedding, window: Window, request: AssistRequest, last: Logits | None, several: bool
    ) -> list[tuple[float, Logits]]:
        """Masks, each with the model's own guess at its IoU."""

        def placed(x: float, y: float) -> list[float]:
            return [(x - window.x) * SIDE / window.width, (y - window.y) * SIDE / window.height]

        inputs: dict[str, Any] = {}
        if clicks := [c for c in request.points if all(0 <= each <= SIDE for each in placed(c.x, c.y))]:
            inputs["input_points"] = [[[placed(click.x, click.y) for click in clicks]]]
            inputs["input_labels"] = [[[int(click.include) for click in clicks]]]
        if request.box:
            x, y, width, height = request.box
            inputs["input_boxes"] = [[placed(x, y) + placed(x + width, y + height)]]
        if last is not None:
            inputs["input_masks"] = last[None, None]
        return self.clicks.submit(self._decode, embedding, inputs, several).result()

    @torch.inference_mode()
    def _decode(
        self, embedding: Embedding, inputs: dict[str, Any], several: bool
    ) -> list[tuple[float, Logits]]:
        output = self.network(
            image_embeddings=[level.to(self.device, torch.float32) for level in embedding],
            multimask_output=several,
            **{name: torch.tensor(value, device=self.device) for name, value in inputs.items()},
        )
        masks = output.pred_masks[0, 0].to("cpu", torch.float32).numpy()
        return list(zip(output.iou_scores[0, 0].tolist(), masks, strict=True))

    def _quickly(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self._has_bfloat16())

    def _has_bfloat16(self) -> bool:
        """It halves the time where the hardware has it, and is far slower where it is emulated."""
        if self.device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        return self.device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
