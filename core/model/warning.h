#pragma once

#include "core/data/warning.h"
