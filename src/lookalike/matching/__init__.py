"""One verdict on one pair of pictures: by keypoints, geometry and pixels."""
