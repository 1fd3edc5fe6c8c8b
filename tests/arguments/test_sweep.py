"""Each function's own example, with one argument at a time made wrong."""

import contextlib
import doctest
import inspect
import io
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest

import rlike
from rlike import datasets

FUNCTIONS = sorted({one for one in dir(rlike) if inspect.isfunction(getattr(rlike, one))})
FUNCTIONS = [name for name in FUNCTIONS if not name.startswith("_")]
FIT = rlike.lm("dist ~ speed", datasets.cars)
WRONG = ["nonsense", object(), {"a": 1}, [], -1.5, np.nan, len, FIT]


class Called(BaseException):
    pass


def example_call(name):
    """The arguments with which a function's docstring calls it, or an alias of it."""
    function = getattr(rlike, name)

    def stop(*arguments, **keywords):
        raise Called(arguments, keywords)

    scope = {one: getattr(datasets, one) for one in datasets.__all__}
    scope |= {one: getattr(rlike, one) for one in FUNCTIONS}
    scope |= {one: stop for one in FUNCTIONS if getattr(rlike, one) is function}
    # An example may only pass the function on, as in na_action=na_exclude.
    with contextlib.suppress(rlike.RlikeError):
        try:
            for example in doctest.DocTestParser().get_examples(function.__doc__):
                exec(example.source, scope)
        except Called as called:
            return called.args, scope
    return ((), {}), scope


def wrong_calls(name, values):
    """The example's arguments, with each parameter given each of the values in turn."""
    function = getattr(rlike, name)
    (arguments, keywords), scope = example_call(name)
    scope |= {one: getattr(rlike, one) for one in FUNCTIONS}
    parameters = dict(inspect.signature(function).parameters)
    if arguments and hasattr(function, "methods"):
        chosen = function.methods.dispatch(type(arguments[0]))
        parameters |= dict(list(inspect.signature(chosen).parameters.items())[1:])
    places = [key for key, one in parameters.items() if one.kind < one.VAR_POSITIONAL]
    named = {key for key, one in parameters.items() if one.kind is not one.VAR_KEYWORD}
    for key in sorted(named | keywords.keys() | {"no_such_argument"}):
        is_further = key in parameters and parameters[key].kind is inspect.Parameter.VAR_POSITIONAL
        place = len(places) if is_further else places.index(key) if key in places else None
        for value in values:
            if place is not None and (is_further or place < len(arguments)):
                yield (
                    key,
                    value,
                    (*arguments[:place], value, *arguments[place + 1 :]),
                    keywords,
                    scope,
                )
            else:
                yield key, value, arguments, keywords | {key: value}, scope


def raw_errors(name, values):
    for key, value, arguments, keywords, scope in wrong_calls(name, values):
        call = {"_call": (getattr(rlike, name), arguments, keywords)}
        try:
            with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
                warnings.simplefilter("ignore")
                result = eval("_call[0](*_call[1], **_call[2])", scope | call)
                with result if name in ("options", "par") else contextlib.nullcontext():
                    repr(result)
        except rlike.RlikeError:
            pass
        except Exception as error:
            yield key, value, error
        plt.close("all")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_wrong_argument_ends_in_a_raw_traceback(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = [f"{key}={value!r:.30}: {error!r}" for key, value, error in raw_errors(name, WRONG)]
    assert found == []
