import pytest
from past.timeline import Timeline


@pytest.fixture
def project(repo):
    return Timeline(repo)
