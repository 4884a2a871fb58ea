/** The parts of the page. Each fills its own section. */

import './header.js';
import './warnings.js';
import './findings.js';
import './timeline/timeline.js';
import './gpu.js';
import './search.js';
import './flame.js';
import './table.js';
import './detail.js';
import './slowest.js';
