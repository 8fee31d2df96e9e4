"""These recommenders also learn from a second domain.

Sources of the cross-domain methods
-----------------------------------

The joint networks and neural encoders need PyTorch: ``pip install '.[deep]'``.

- ``emcdr`` regresses shared users' target vectors on their source vectors (Man et al., 2017).
- ``sscdr`` maps between metric spaces, and learns from source items as well as users (Kang et al.,
  2019).
- ``tmcdr`` meta-learns a linear map on the target's own loss (Zhu et al., 2021).
- In ``cmf``, one vector for each user serves both domains (Singh and Gordon, 2008).
- ``cst`` draws orthonormal user coordinates to the source's singular vectors (Pan et al., 2010).
- ``kerkt`` diffuses similarity from shared users, and draws similar users together (Zhang et al.,
  2019).
- ``conet`` has two towers, linked at each layer by one sparse matrix (Hu et al., 2018).
- ``ppgn`` propagates vectors over one graph of both domains (Zhao et al., 2019).
- ``shared_dnn`` has middle layers that both domains pass through (Bao and Tu's survey).
- ``cdl`` draws factors to a denoising autoencoder's codes (Wang et al., 2015).
- ``dmf_cdr`` encodes rows and columns of ratings, then maps the users' codes (Kuang et al., 2021).
- ``source_bias`` is the baseline: the item's bias plus the user's bias in the source.

The first three factorise and then map, the next three couple two factorisations, the next three are
joint networks, and ``cdl`` and ``dmf_cdr`` are neural encoders.

**``dmf_cdr``, ``shared_dnn`` and most of ``kerkt`` are reconstructions**, from a name, a survey's
paragraph and an abstract. No method was checked against the full text of its paper: the others rest
on abstracts, public code and general knowledge of the field. So these results are of our
implementations. These choices are ours.

- ``emcdr``, ``sscdr``, ``tmcdr``, ``dmf_cdr``: A warm user gets a weighted mean of their mapped
  vector and their own.
- ``cmf``: The penalty draws users to their mean, so that a short history leans on what is popular.
- ``cst``: The paper has a second source for the items' coordinates. Here they are free.
- ``kerkt``: Procrustes aligns the domains, the graphs keep nearest neighbours, and the kernel is
  the heat kernel.
- ``conet``: A score is the mean logit over a fixed few of the user's source items.
- ``cdl``: It encodes users' source histories. Without a source it encodes item features, as in the
  paper.

``emcdr``, ``tmcdr``, ``cmf``, ``cst`` and ``kerkt`` also predict ratings, by a second fit on top of
``source_bias``. In a round, every method places the changed users again, and keeps the items'
vectors.
"""
