"""What whitening is compared with: preprocessors, reducers and classifiers, all scikit-learn estimators."""

from .classifiers.centroid import NearestCentroid
from .classifiers.histograms import LBP, PCANet
from .classifiers.kmeans import KMeans, matched_accuracy
from .classifiers.nmr import NMR
from .classifiers.regression import CRC, LRC
from .classifiers.ridge import Ridge
from .classifiers.sparse import RSC, SRC, HQAdditive, HQMultiplicative
from .preprocessors.dfd import DFD
from .preprocessors.illumination import Gradientfaces, TanTriggs, WeberFace
from .preprocessors.resize import Resize
from .preprocessors.spectral import ULR, ZCA
from .reducers.fisherface import Fisherface
from .reducers.pca import PCA, ImageCentredPCA, WhitenedPCA
from .reducers.pca2d import TwoDPCA

__all__ = [
    "CRC",
    "DFD",
    "LBP",
    "LRC",
    "NMR",
    "PCA",
    "RSC",
    "SRC",
    "ULR",
    "ZCA",
    "Fisherface",
    "Gradientfaces",
    "HQAdditive",
    "HQMultiplicative",
    "ImageCentredPCA",
    "KMeans",
    "NearestCentroid",
    "PCANet",
    "Resize",
    "Ridge",
    "TanTriggs",
    "TwoDPCA",
    "WeberFace",
    "WhitenedPCA",
    "matched_accuracy",
]
