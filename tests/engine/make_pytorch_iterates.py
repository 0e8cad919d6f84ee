"""Write pytorch_iterates.json: where PyTorch's optimizers are after 1, 7 and 40 steps."""

import json
from pathlib import Path

import torch

X = [[1, 0.5, -1], [1, 2, 0.25], [1, -1, 3], [1, 1.5, 1], [1, 0, -2], [1, 3, 2], [1, -2, 0.5]]
y = [2, 5.5, -3, 2.25, 4, 4.5, -2]
OPTIMIZERS = {
    "gd(momentum=0.7)": (torch.optim.SGD, {"momentum": 0.7}),
    "nesterov(momentum=0.7)": (torch.optim.SGD, {"momentum": 0.7, "nesterov": True}),
    "adagrad()": (torch.optim.Adagrad, {}),
    "adagrad(eps=0.1)": (torch.optim.Adagrad, {"eps": 0.1}),
    "rmsprop()": (torch.optim.RMSprop, {}),
    "rmsprop(beta=0.8, eps=0.01)": (torch.optim.RMSprop, {"alpha": 0.8, "eps": 0.01}),
    "adam()": (torch.optim.Adam, {}),
    "adam(betas=(0.5, 0.9), eps=0.01)": (torch.optim.Adam, {"betas": (0.5, 0.9), "eps": 0.01}),
}


def iterates(optimizer, settings, size):
    rows, targets = torch.tensor(X, dtype=torch.float64), torch.tensor(y, dtype=torch.float64)
    theta = torch.zeros(3, dtype=torch.float64, requires_grad=True)
    stepper, firsts, path = optimizer([theta], lr=0.02, **settings), range(0, 7, size), []
    for step in range(40):
        batch = slice(firsts[step % len(firsts)], firsts[step % len(firsts)] + size)
        stepper.zero_grad()
        torch.nn.functional.mse_loss(rows[batch] @ theta, targets[batch]).backward()
        stepper.step()
        path.append(theta.tolist())
    return [path[0], path[6], path[39]]


runs = [
    json.dumps({"rule": name, "batch_size": size, "thetas": iterates(*made, size)})
    for name, made in OPTIMIZERS.items()
    for size in (7, 3, 1)
]
head = json.dumps({"torch": torch.__version__, "X": X, "y": y})[:-1]
text = head + ', "runs": [\n' + ",\n".join(runs) + "\n]}\n"
(Path(__file__).parent / "pytorch_iterates.json").write_text(text, encoding="utf-8")
