from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import xarray

from credence import _netcdf


def array_of(values: _netcdf.Values) -> Any:
    return np.frombuffer(values[1], values[0]) if isinstance(values, tuple) else np.array(values)


def attributes_of(stored: dict[str, _netcdf.Values]) -> dict[str, Any]:
    return {name: array_of(values).squeeze().tolist() for name, values in stored.items()}


def read_tree(file: Path) -> Any:
    groups = {}
    for group, (variables, attributes) in _netcdf.read(str(file)).items():
        arrays = {name: ([axis for axis, _ in sizes], array_of(values).reshape([size for _, size in sizes]),
                         attributes_of(own)) for name, (sizes, values, own) in variables.items()}
        groups[group] = xarray.decode_cf(xarray.Dataset(arrays, attrs=attributes_of(attributes))).load()
    return xarray.DataTree.from_dict(groups)
