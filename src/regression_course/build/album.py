from .picture_store import PictureStore

Album = PictureStore
