from tests.editors.stub import PATH, stub


def test_the_stub_is_the_generated_one():
    assert PATH.read_text("utf-8") == stub(), "Run python -m tests.editors.stub"
