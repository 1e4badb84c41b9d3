"""Controls that change a story. Every change is saved at once."""

from collections.abc import Callable

import streamlit as st

from dashboard.story.brand import LONGEST_NAME, logo_from
from dashboard.story.shelf import Shelf
from dashboard.story.story import BUILT_IN, DEFAULT, LONGEST_CAPTION, Pin, Story, Told
from dashboard.story.topics import TOPICS
from dashboard.ui.show import plain, toasted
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
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input(
                "Your caption",
                step.caption,
                LONGEST_CAPTION,
                key=f"caption-{key}",
                placeholder="What should the audience take from this?",
                on_change=self._edit(lambda story: story.changing(at, caption=st.session_state[f"caption-{key}"]), at),
            )
            for label, icon, to in (("Earlier", "arrow_upward", at - 1), ("Later", "arrow_downward", at + 1)):
                move = self._edit(lambda story, to=to: story.moving(at, to), to)  # type: ignore[misc]
                st.button(label, icon=f":material/{icon}:", disabled=not 0 <= to <= last, on_click=move)
            with st.popover("Remove", icon=":material/delete:", key=f"remove-{key}"):
                st.write(plain(f"This takes “{step.title}” and its caption out of the story."))
                remove = self._edit(lambda story: story.without(at), max(min(at, last - 1), 0))
                st.button("Remove the step", type="primary", on_click=remove)
        if isinstance(step, Pin):
            st.toggle(
                "Move with the period",
                step.follows,
                key=f"follows-{key}",
                help="Otherwise it stays on the days that it was pinned with, even on next month’s data.",
                on_change=self._edit(lambda story: story.changing(at, follows=not step.follows), at),
            )

    def add_topic(self) -> None:
        told = {step.topic for step in self.story.steps if isinstance(step, Told)}
        st.selectbox(
            "Add a step",
            [topic for topic in TOPICS if topic not in told],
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
            options = {"key": logo, "max_upload_size": LOGO_MEGABYTES}
            st.file_uploader("Logo", ["png", "jpg"], on_change=self._set_logo, args=[logo], **options)  # type: ignore[call-overload]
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
