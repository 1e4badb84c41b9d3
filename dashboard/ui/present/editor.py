"""Controls that change a story. Every change is saved at once."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard.story.brand import LONGEST_NAME, logo_from
from dashboard.story.shelf import Shelf
from dashboard.story.story import BUILT_IN, DEFAULT, LONGEST_CAPTION, LONGEST_HEADING, Pin, Story, Told
from dashboard.story.topics import TOPICS
from dashboard.ui.text import plain, toasted
from engine.data.errors import BadRequest
from engine.data.manifest import digest
from engine.runs.workspace import MAX_NAME_LENGTH

LOGO_MEGABYTES = 10


class Editor:
    def __init__(self, shelf: Shelf, title: str) -> None:
        self._shelf, self._title, self.story = shelf, title, shelf.story(title)

    def step(self, at: int) -> None:
        step, last = self.story.steps[at], len(self.story.steps) - 1
        key = digest([self._shelf.dataset, self._title, at, step.model_dump_json()])

        def saving(field: str) -> dict[str, Any]:
            change = self._edit(lambda story: story.changing(at, **{field: st.session_state[f"{field}-{key}"]}), at)
            return {"key": f"{field}-{key}", "on_change": change}

        def moving(to: int) -> dict[str, Any]:
            return {"disabled": not 0 <= to <= last, "on_click": self._edit(lambda story: story.moving(at, to), to)}

        with st.container(horizontal=True, vertical_alignment="bottom"):
            prompt = "What should the audience take from this?"
            st.text_input("Your caption", step.caption, LONGEST_CAPTION, placeholder=prompt, **saving("caption"))
            st.button("Earlier", icon=":material/arrow_upward:", **moving(at - 1))
            st.button("Later", icon=":material/arrow_downward:", **moving(at + 1))
            with st.popover("More", key=f"more-{key}"), st.container(width=340):
                st.text_input("Title of the step", step.title, LONGEST_HEADING, **saving("heading"))
                if isinstance(step, Pin):
                    about = "Otherwise it stays on the days that it was pinned with, even on next month’s data."
                    st.toggle("Move with the period", step.follows, help=about, **saving("follows"))
                with st.expander("Remove", icon=":material/delete:"):
                    st.write("This takes the step and its caption out of the story.")
                    remove = self._edit(lambda story: story.without(at), max(min(at, last - 1), 0))
                    st.button("Remove the step", type="primary", on_click=remove)

    def add_topic(self) -> None:
        told = {step.topic for step in self.story.steps if isinstance(step, Told)}
        st.selectbox(
            "Add a step",
            [topic for topic in TOPICS if topic not in told and self._shelf.suits(topic)],
            None,
            format_func=lambda topic: TOPICS[topic].title,
            key=(key := f"topic-{self._title}-{len(self.story.steps)}"),
            placeholder="Choose a topic",
            on_change=self._edit(lambda story: story.adding(Told(topic=st.session_state[key])), len(self.story.steps)),
        )
        st.caption("Or pin any chart, from its Share menu on any page.")

    def stories(self) -> None:
        with st.popover("Stories", icon=":material/auto_stories:"):
            with st.form("copy-story", border=False, width=360):
                st.text_input("Title", max_chars=MAX_NAME_LENGTH, key="story-title")
                names = self._shelf.workspace.names()
                st.selectbox("For the dataset", names, names.index(self._shelf.dataset), key="story-dataset")
                row = st.container(horizontal=True)
                row.form_submit_button("Save a copy", type="primary", on_click=self._add, args=[self.story])
                row.form_submit_button("Start an empty story", on_click=self._add, args=[Story()])
            if self._title in self._shelf.saved.all():
                st.divider()
                action = "Reset this story" if self._title in BUILT_IN else "Delete this story"
                is_sure = st.checkbox("Its pins and captions can go for good", key=f"sure-{self._title}")
                st.button(action, icon=":material/delete:", disabled=not is_sure, on_click=self._delete)

    def brand(self) -> None:
        brand, name, logo = self._shelf.brand(), f"agency-{self._shelf.dataset}", f"logo-{self._shelf.dataset}"
        with st.popover("Name and logo", icon=":material/badge:"), st.container(width=360):
            st.text_input(
                "Agency",
                brand.agency,
                LONGEST_NAME,
                key=name,
                on_change=lambda: self._shelf.save_brand(agency=st.session_state[name]),
            )
            st.file_uploader(
                "Logo", ["png", "jpg"], key=logo, on_change=self._set_logo, args=[logo], max_upload_size=LOGO_MEGABYTES
            )
            if brand.logo:
                st.image(brand.logo_png, width=round(min(48 * brand.logo_shape, 340)) or 1, alt="The agency’s logo")
                st.button("Remove the logo", on_click=self._shelf.save_brand, kwargs={"logo": ""})

    def _edit(self, change: Callable[[Story], Story], then_at: int) -> Callable[[], None]:
        def as_seen(story: Story) -> Story:
            if story != self.story:
                raise BadRequest("Someone has just changed this story. Look at it again, and repeat your change.")
            return change(story)

        @toasted()
        def edit() -> None:
            self._shelf.edit(self._title, as_seen)
            st.session_state["step"] = then_at

        return edit

    @toasted()
    def _add(self, story: Story) -> None:
        title, dataset = " ".join(st.session_state["story-title"].split()), st.session_state["story-dataset"]
        if not title:
            raise BadRequest("Give the story a title.")
        Shelf(self._shelf.workspace, dataset).add(title, story)
        st.toast(plain(f"Saved “{title}” for {dataset}."), icon=":material/check:")
        if dataset == self._shelf.dataset:
            st.session_state["story"] = title

    def _delete(self) -> None:
        self._shelf.saved.delete(self._title)
        st.session_state.update({"story": DEFAULT, f"sure-{self._title}": False})

    @toasted()
    def _set_logo(self, key: str) -> None:
        if file := st.session_state[key]:
            self._shelf.save_brand(logo=logo_from(file.getvalue(), file.name))
