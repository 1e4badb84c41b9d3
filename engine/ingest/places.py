"""Stations from GeoJSON or a shapefile, as a table with `lat` and `lon`."""

import json
from pathlib import Path

import pandas as pd

from engine.data.errors import BadFile

SHAPEFILE_START = (9994).to_bytes(4)


def read_places(name: str, path: Path) -> pd.DataFrame:
    """A row for each point or outline, with the file's own properties. Tracks are left out."""
    import geopandas as gpd
    from pyogrio.errors import DataSourceError
    from pyproj.exceptions import CRSError
    from shapely.errors import ShapelyError

    # GDAL goes by a file's content, and some formats name other files to read. It gets shapefiles alone.
    try:
        if path.suffix.lower() == ".shp":
            with path.open("rb") as file:
                if file.read(4) != SHAPEFILE_START:
                    raise ValueError
            places = gpd.read_file(path)
        else:
            collection = json.loads(path.read_bytes())
            crs = collection.get("crs", {}).get("properties", {}).get("name", "EPSG:4326")
            places = gpd.GeoDataFrame.from_features(collection["features"], crs=crs)
        places = places[places.geom_type.str.contains("Point|Polygon", na=False)]
        points = places.representative_point()
        points = points.to_crs("EPSG:4326") if points.crs else points
    except (ValueError, KeyError, TypeError, AttributeError, DataSourceError, CRSError, ShapelyError):
        problem = (
            "it is not a GeoJSON feature collection or a whole shapefile. Export it again, zipping a shapefile's parts."
        )
        raise BadFile(name, problem) from None
    if places.empty:
        raise BadFile(name, "it has no points. Export the stations, not the tracks.")
    properties = pd.DataFrame(places.drop(columns=["geometry", "lat", "lon"], errors="ignore")).astype("str")
    return properties.assign(lat=points.y.round(7), lon=points.x.round(7))
