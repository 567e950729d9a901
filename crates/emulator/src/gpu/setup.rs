//! The state in which waves start, from the packet and the kernel descriptor.
//!
//! The older `amd_kernel_code_t` has the fields used here at the same offsets.

use super::buffer::PRIVATE_RESOURCE;
use super::bus::{Bus, little_endian};
use super::table::{bit, bits};
use super::wave::{EXEC, FIRST_TTMP, LANES, POISON, Wave};
use super::workgroup::Workgroup;
use super::{Chip, Dispatch, Fault, LDS_SIZE, PacketError};

const MAX_WORKGROUP_SIZE: u64 = 1024;
/// Compilers widen an aligned load to at most this, even at the end of a segment.
const SEGMENT_GRANULE: u32 = 16;
/// Firmware that preloads arguments skips the code that is there for firmware that does not.
const PRELOAD_HEADER_SIZE: u64 = 256;

/// The 64 bytes of a packet or a descriptor.
struct Record([u8; 64]);

impl Record {
    fn read(bus: &mut Bus, address: u64) -> Result<Self, Fault> {
        let mut bytes = [0; 64];
        bus.read(address, &mut bytes)?;
        Ok(Self(bytes))
    }

    fn u64(&self, offset: usize) -> u64 {
        little_endian(&self.0[offset..][..8])
    }

    fn u32(&self, offset: usize) -> u32 {
        self.u64(offset) as u32
    }

    fn u16(&self, offset: usize) -> u32 {
        little_endian(&self.0[offset..][..2]) as u32
    }
}

struct Packet {
    group: [u32; 3],
    grid: [u32; 3],
    private_size: u32,
    lds_size: u32,
    kernel_object: u64,
    kernarg: u64,
}

impl Packet {
    fn parse(record: &Record) -> Result<Self, PacketError> {
        let packet = Self {
            group: [4, 6, 8].map(|offset| record.u16(offset)),
            grid: [12, 16, 20].map(|offset| record.u32(offset)),
            private_size: record.u32(24),
            lds_size: record.u32(28),
            kernel_object: record.u64(32),
            kernarg: record.u64(40),
        };
        let work_items = packet.group.map(u64::from).iter().product();
        if bits(record.u16(2), 0, 2) == 0 {
            Err(PacketError::Dimensions)
        } else if !(1..=MAX_WORKGROUP_SIZE).contains(&work_items) {
            Err(PacketError::WorkgroupSize)
        } else if packet.lds_size > LDS_SIZE {
            Err(PacketError::GroupSegmentSize)
        } else if packet.kernel_object == 0 {
            Err(PacketError::KernelObject)
        } else {
            Ok(packet)
        }
    }
}

/// What all the waves of a dispatch have in common.
pub struct Launch {
    chip: Chip,
    lanes: usize,
    packet: Packet,
    entry: u64,
    mode: u32,
    rsrc2: u32,
    user_sgprs: Vec<u32>,
}

impl Launch {
    pub fn read(chip: Chip, dispatch: &Dispatch, bus: &mut Bus) -> Result<Self, Fault> {
        let packet = Record::read(bus, dispatch.packet_address)?;
        let packet = Packet::parse(&packet).map_err(Fault::Packet)?;
        let descriptor = Record::read(bus, packet.kernel_object)?;
        let lanes = lanes(chip, descriptor.u16(56));
        if packet.private_size > chip.max_wave_scratch() / lanes {
            return Err(Fault::Packet(PacketError::PrivateSegmentSize));
        }
        let defects = dispatch.defects;
        bus.corrupt = defects.corrupt_kernarg.map(|at| packet.kernarg.wrapping_add(at.into()));
        let (rsrc1, rsrc2) = (descriptor.u32(48), descriptor.u32(52));
        // DX10_CLAMP and IEEE_MODE, which gfx12 lacks.
        let switches =
            if chip.generation() < 12 { bits(rsrc1, 21, 1) | bits(rsrc1, 23, 1) << 1 } else { 0 };
        let mut launch = Self {
            chip,
            lanes: lanes as usize,
            entry: packet.kernel_object.wrapping_add(descriptor.u64(16)),
            mode: bits(rsrc1, 12, 8) | switches << 8,
            rsrc2,
            user_sgprs: requested_sgprs(descriptor.u16(56), dispatch, &packet),
            packet,
        };
        if chip.preloads_arguments() && !defects.no_preload {
            launch.preload(descriptor.u16(58), defects.corrupt_sgpr, bus)?;
        }
        launch.user_sgprs.truncate(launch.user_sgpr_count() as usize);
        Ok(launch)
    }

    fn user_sgpr_count(&self) -> u32 {
        bits(self.rsrc2, 1, 5)
    }

    fn preload(&mut self, field: u32, corrupt: Option<u32>, bus: &mut Bus) -> Result<(), Fault> {
        let (length, first) = (bits(field, 0, 7), bits(field, 7, 9));
        for dword in first..first + length {
            let value = bus.read_u32(self.packet.kernarg.wrapping_add(4 * u64::from(dword)))?;
            let is_corrupt = corrupt == Some(self.user_sgprs.len() as u32);
            self.user_sgprs.push(if is_corrupt { !value } else { value });
        }
        if length != 0 {
            self.entry = self.entry.wrapping_add(PRELOAD_HEADER_SIZE);
        }
        Ok(())
    }

    pub fn waves_per_workgroup(&self) -> usize {
        (self.packet.group.iter().product::<u32>() as usize).div_ceil(self.lanes)
    }

    /// Every workgroup, with x changing fastest.
    pub fn workgroups(&self) -> impl Iterator<Item = Workgroup> {
        let Packet { grid, group, .. } = self.packet;
        let [x, y, z] = [0, 1, 2].map(|axis| grid[axis].div_ceil(group[axis]));
        let z = if x == 0 || y == 0 { 0 } else { z };
        let rows = (0..z).flat_map(move |z| (0..y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (0..x).map(move |x| self.workgroup([x, y, z])))
    }

    fn workgroup(&self, id: [u32; 3]) -> Workgroup {
        let Packet { grid, group, lds_size, .. } = self.packet;
        // The last workgroup on each axis has only the work-items that are left.
        let [x, y, z] = [0, 1, 2].map(|axis| group[axis].min(grid[axis] - id[axis] * group[axis]));
        let items: Vec<_> = (0..x * y * z).map(|at| [at % x, at / x % y, at / x / y]).collect();
        let count = items.len().div_ceil(self.lanes) as u32;
        let waves = items.chunks(self.lanes).enumerate();
        Workgroup {
            waves: waves.map(|(index, items)| self.wave(id, index as u32, count, items)).collect(),
            lds: vec![POISON; lds_size.next_multiple_of(SEGMENT_GRANULE) as usize],
        }
    }

    fn wave(&self, [x, y, z]: [u32; 3], index: u32, count: u32, items: &[[u32; 3]]) -> Wave {
        let private_size = self.packet.private_size.next_multiple_of(SEGMENT_GRANULE);
        let mut wave =
            Wave::new(self.chip, self.lanes, self.entry, self.mode, private_size as usize);
        wave.sgprs[..self.user_sgprs.len()].copy_from_slice(&self.user_sgprs);
        let mut enabled = bits(self.rsrc2, 7, 4);
        if self.chip.generation() >= 12 {
            // The workgroup's id and the wave's place in it come in trap registers instead.
            wave.set_sgpr(FIRST_TTMP + 7, z << 16 | y & 0xffff);
            wave.set_sgpr(FIRST_TTMP + 8, index << 25);
            wave.set_sgpr(FIRST_TTMP + 9, x);
            enabled &= !0b111;
        }
        let workgroup_info = u32::from(index == 0) << 31 | count;
        let has_scratch_offset = bit(self.rsrc2, 0) && !self.chip.sets_flat_scratch();
        let system_sgprs = (0..)
            .zip([x, y, z, workgroup_info])
            .filter_map(|(place, value)| bit(enabled, place).then_some(value))
            .chain(has_scratch_offset.then_some(0));
        for (number, value) in (self.user_sgpr_count()..).zip(system_sgprs) {
            wave.set_sgpr(number, value);
        }
        wave.set_pair(EXEC, u64::MAX >> (LANES - items.len()));
        let axes = bits(self.rsrc2, 11, 2) as usize + 1;
        for (lane, item) in items.iter().enumerate() {
            let ids = (0..).zip(*item).take(axes);
            match self.chip.packs_item_ids() {
                false => ids.for_each(|(axis, id)| wave.set_vgpr(axis, lane, id)),
                true => wave.set_vgpr(0, lane, ids.map(|(at, id)| id << (10 * at)).sum()),
            }
        }
        wave
    }
}

/// The size of a kernel's waves, from its descriptor's `kernel_code_properties`.
pub fn lanes(chip: Chip, properties: u32) -> u32 {
    if chip.has_wave32() && bit(properties, 10) { 32 } else { 64 }
}

/// The user SGPRs that the descriptor's `kernel_code_properties` asks for, a bit each.
fn requested_sgprs(properties: u32, dispatch: &Dispatch, packet: &Packet) -> Vec<u32> {
    let pair = |value: u64| [value as u32, (value >> 32) as u32];
    let flat_scratch_init = 0;
    let offered: [&[u32]; 7] = [
        &PRIVATE_RESOURCE,
        &pair(dispatch.packet_address),
        &pair(dispatch.queue_address),
        &pair(packet.kernarg),
        &pair(dispatch.dispatch_id),
        &pair(flat_scratch_init),
        &[packet.private_size.next_multiple_of(4)],
    ];
    let requested = (0..).zip(offered).filter(|&(index, _)| bit(properties, index));
    requested.flat_map(|(_, values)| values).copied().collect()
}
